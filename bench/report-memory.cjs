// Preloaded into a measured process.
process.on("exit", () => require("node:fs").writeSync(2, `\n{"rss_mb": ${process.resourceUsage().maxRSS / 1024}}\n`));
