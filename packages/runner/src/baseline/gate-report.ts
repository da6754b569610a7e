import { addUsage } from "@are-sim/core";
import { markdown } from "@are-sim/core/text";
import { countOf, formatUsage } from "../report/format.ts";
import { totalUsageOf } from "../results.ts";
import type { GateOutcome } from "./hold-to-gate.ts";

const VERDICTS = { pass: "passed", regression: "found a regression", undecided: "could not decide" };

/** Whether the run was asked for a verdict of the gate's, and not only compared or stored. */
export function isEnforced({ gate }: Pick<GateOutcome, "gate">): boolean {
  return gate.gate === true || gate.minPassRate !== undefined;
}

export function gateSentence({ findings, confirmations }: GateOutcome): string {
  const played = confirmations.filter(({ trace }) => trace !== null);
  const spent = played.length > 0 && played.map(totalUsageOf).reduce(addUsage);
  const after = spent ? `, after ${countOf(played.length, "further sample")} (${formatUsage(spent)})` : "";
  return `The gate ${VERDICTS[findings.verdict]}${after}.`;
}

/** The end of report.md. */
export function gateSection(outcome: GateOutcome): string {
  const { regressions, undecided, changes, warnings } = outcome.findings;
  const lines = [
    ...regressions.map((line) => `Regression: ${line}`),
    ...undecided.map((line) => `The gate ${line}`),
    ...changes.map((part) => `Changed since the baseline: ${part}`),
    ...warnings.map((line) => `Warning: ${line}`),
  ];
  const list = lines.map((line) => `- ${markdown.inline(line)}\n`).join("");
  return `\n## Gate\n\n${markdown.inline(gateSentence(outcome))}\n${list && `\n${list}`}`;
}
