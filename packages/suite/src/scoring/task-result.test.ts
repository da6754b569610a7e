import { emptyUsage } from "@are-sim/core";
import { expect, test } from "vitest";
import { sampleResultOf } from "./task-result.ts";

test.each([
  ["running", undefined],
  ["judging", true],
])("a time limit that ran out while %s leaves incomplete %s", (phase, incomplete) => {
  const rationale = `the time limit of 300 s ran out while ${phase}`;
  const row = { status: "incomplete", rationale, usage: emptyUsage(), durationMs: 0 };
  expect(sampleResultOf({ id: "greet" }, row).incomplete).toBe(incomplete);
});
