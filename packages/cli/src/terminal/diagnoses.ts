import type { Diagnosis } from "@are-sim/agents";
import { oneLine, paint, print } from "./output.ts";

const STYLES = { ok: "green", warn: "yellow", fail: "red" } as const;

/** Prints what a doctor found, and sets the exit code. */
export function showDiagnoses(findings: readonly Diagnosis[]): void {
  for (const { level, text } of findings) print(`${paint(STYLES[level], level.padEnd(5))}${oneLine(text)}`);
  process.exitCode = findings.some(({ level }) => level === "fail") ? 1 : 0;
}
