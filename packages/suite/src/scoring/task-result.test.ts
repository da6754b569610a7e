import { emptyUsage } from "@are-sim/core";
import { expect, test } from "vitest";
import { taskTable } from "../report.ts";
import { sampleResultOf, taskResultOf } from "./task-result.ts";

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
  expect(["Retries", "Judge cost"].map((title) => cells[header.indexOf(title)])).toEqual(["2", "~$1.00"]);
});

test("the agent's figures have none of the judge's cost or estimates, also in a result that has only the total", () => {
  const judge = { ...emptyUsage(), requests: 1, inputTokens: 900, costUsd: 2, estimatedTokens: 900 };
  const usage = { ...judge, requests: 2, inputTokens: 1000, costUsd: 3 };
  const row = { status: "error", rationale: "", durationMs: 0, usage, usageByRole: { judge } };
  const sample = sampleResultOf({ id: "greet" }, row);
  const totalOnly = { ...sample, agent_cost_usd: undefined, judge_cost_usd: undefined, judge: { cost_usd: 2 } };
  const table = taskTable([sample, taskResultOf({ minPassRate: 1 }, [sample, sample]), totalOnly]);
  expect(table.map((cells) => cells.slice(-3))).toEqual([
    ["Tokens", "Cost", "Judge cost"],
    ["100", "$1.00", "~$2.00"],
    ["200", "$2.00", "~$4.00"],
    ["100", "$1.00", "~$2.00"],
  ]);
});
