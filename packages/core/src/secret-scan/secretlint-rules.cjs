// Built as a file of its own, in the one format that every Node can load on demand and at once.
exports.rules = require("@secretlint/secretlint-rule-preset-recommend").rules;
