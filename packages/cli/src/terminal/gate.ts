import { existsSync } from "node:fs";
import { oneLine, paint, printError } from "./output.ts";

type Say = (line: string) => void;

/** What a shell reports for a program that Ctrl-C ended. */
export const INTERRUPTED = 130;

/** What failed in the baseline can still fall further, so a run that could not compare it has not passed. */
export function gateCode(regressions: readonly string[], uncompared: readonly string[], why: string): number {
  if (regressions.length > 0) return 1;
  if (uncompared.length === 0) return 0;
  printError(`--gate could not compare these, which ${why}: ${uncompared.join(", ")}`);
  return 2;
}

export function showGateFindings(
  say: Say,
  { regressions, noise, mismatches }: Record<"regressions" | "noise" | "mismatches", readonly string[]>,
): void {
  for (const line of regressions) say(`${paint(["bold", "red"], "REGRESSION")} ${oneLine(line)}`);
  for (const line of noise) say(`  ${oneLine(line)}`);
  for (const line of mismatches) say(`${paint("yellow", "WARN baseline mismatch")} ${oneLine(line)}`);
}

/** `notes` say what was left out. */
export function showBaselineUpdate(say: Say, path: string, notes: readonly string[], entry: "task" | "case"): void {
  for (const note of notes) say(oneLine(note));
  say(existsSync(path) ? `Baseline: ${oneLine(path)}` : `No baseline was made: no ${entry} could be stored.`);
}
