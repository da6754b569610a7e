import fc from "fast-check";
import { expect, test } from "vitest";
import { renderReport } from "./report/report.ts";
import { analyse } from "./statistics/analyse.ts";
import { resultsText } from "./store-results.ts";

test("results in pieces are the same text as results at once", () => {
  const json = fc.oneof(fc.jsonValue(), fc.constant({ episodes: [] }), fc.constant('\n  "episodes": ['));
  fc.assert(
    fc.property(json, fc.array(json), json, (before, episodes, after) => {
      const results = { before, episodes, after };
      const pieces = resultsText({ ...results, episodes: episodes.values() });
      expect([...pieces].join("")).toBe(`${JSON.stringify(results, null, 2)}\n`);
    }),
    { seed: 11 },
  );
});

test("the report of a big run lists only the first episodes that did not pass", () => {
  const entries = Array.from({ length: 3000 }, (_, index) => {
    const row = { scenario: "s", agent: "oracle", model: null, sample: index + 1, rationale: "" };
    return { number: index + 1, row: { ...row, status: index % 10 === 9 ? "fail" : "pass" } };
  });
  const report = renderReport(entries, analyse(entries.map(({ row }) => row)));
  expect(report).toContain("300 of 3000 did not pass");
  expect(report.match(/\| (pass|fail) \|/g)).toEqual(Array(200).fill("| fail |"));
});
