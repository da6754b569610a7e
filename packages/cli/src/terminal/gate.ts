import { type GateOutcome, gateSentence, isEnforced, storeBaseline } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { oneLine, paint, print, printError, printProgress, printWarning } from "./output.ts";

/** What a shell reports for a program that Ctrl-C ended. */
export const INTERRUPTED = 130;
const LINES_SHOWN = 50;

/** Shows what the gate found, and stores the baseline if that was asked for. `run` is the name that it records. */
export function concludeGate(gated: GateOutcome, run: string, { json }: Pick<Flags, "json">): void {
  const say = json ? printProgress : print;
  const show = (label: string, lines: readonly string[]): void => {
    for (const line of lines.slice(0, LINES_SHOWN)) say(`${label} ${oneLine(line)}`);
    if (lines.length > LINES_SHOWN) say(`${label} and ${lines.length - LINES_SHOWN} more`);
  };
  const { regressions, noise, mismatches, changes, undecided } = gated.findings;
  show(paint(["bold", "red"], "REGRESSION"), regressions);
  show(" ", noise);
  show(paint("yellow", "WARN baseline mismatch"), mismatches);
  if (changes.length > 0) say(oneLine(`Changed in the agent since the baseline: ${changes.join(", ")}`));
  if (isEnforced(gated)) {
    for (const reason of undecided) printError(`the gate ${reason}`);
    say(gateSentence(gated));
  }
  for (const note of storeBaseline(gated, run, printWarning)) say(oneLine(note));
}

/** A fall counts only if the gate was asked for. A run that lacks verdicts never passes. */
export function gateCode(gated: GateOutcome, undecidedCode = 3): number {
  const { regressions, undecided } = gated.findings;
  if (isEnforced(gated) && regressions.length > 0) return 1;
  return undecided.length > 0 ? undecidedCode : 0;
}
