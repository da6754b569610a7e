import { oneLine, printable } from "@are-sim/core/text";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { awkwardText } from "../../../../test-support/text.ts";
import { toCsv, toJUnit } from "./exports.ts";

const RUNS = { seed: 11, numRuns: 200 };
const rowOf = (text) => ({
  ...{ scenario: text, subject: text, rationale: text, metrics: { [text]: -1 } },
  ...{ params: {}, agent: "default", model: null, sample: 1, status: "fail" },
});

test("text comes back from CSV, and no cell of it is a formula", () => {
  const property = fc.property(awkwardText, (text) => {
    const expected = printable(text)
      .trimStart()
      .replace(/^[=+@-]/, "'$&");
    for (const delimiter of [",", [",", ";", "\t"]]) {
      expect(parse([...toCsv([rowOf(text)])].join(""), { columns: true, delimiter })).toMatchObject([
        { scenario: expected, subject: expected, rationale: expected, [`metric_${printable(text)}`]: "-1" },
      ]);
    }
  });
  fc.assert(property, RUNS);
});

test("JUnit is well-formed XML that gives the text back", () => {
  const property = fc.property(awkwardText, (text) => {
    const tags = [];
    let body = "";
    const parser = new SaxesParser();
    parser.on("opentag", (tag) => tags.push(tag));
    parser.on("text", (piece) => (body += piece));
    parser.write([...toJUnit([rowOf(text)])].join("")).close();
    expect(tags.map(({ name }) => name)).toEqual(["testsuites", "testsuite", "testcase", "failure"]);
    expect(oneLine(tags[1].attributes.name)).toBe(oneLine(text));
    expect([tags[3].attributes.message, body.trim()]).toEqual([oneLine(text), printable(text).trim()]);
  });
  fc.assert(property, RUNS);
});
