import { emptyUsage } from "@are-sim/core";
import { expect, test } from "vitest";
import { taskTable } from "../report.ts";
import { sampleResultOf } from "./task-result.ts";

test.each([
  ["running", undefined],
  ["judging", true],
])("a time limit that ran out while %s leaves incomplete %s", (phase, incomplete) => {
  const rationale = `the time limit of 300 s ran out while ${phase}`;
  const row = { status: "incomplete", rationale, usage: emptyUsage(), durationMs: 0 };
  expect(sampleResultOf({ id: "greet" }, row).incomplete).toBe(incomplete);
});

test("a judge's requests that were cut off are the judge's, and the table shows retries and estimates", () => {
  const used = (inputTokens) => ({ ...emptyUsage(), requests: 1, inputTokens, costUsd: 1, estimatedTokens: 500 });
  const row = { status: "error", rationale: "", durationMs: 0, retries: 2 };
  const result = sampleResultOf({ id: "greet" }, { ...row, usage: used(21_100), usageByRole: { judge: used(20_000) } });
  expect(result).toMatchObject({ tokens: { input_tokens: 1100 }, judge_tokens: 20_000 });
  const [header, cells] = taskTable([result]);
  expect(["Retries", "Cost"].map((title) => cells[header.indexOf(title)])).toEqual(["2", "~$1.00"]);
});
