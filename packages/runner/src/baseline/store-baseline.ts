import { existsSync } from "node:fs";
import { updateBaseline } from "./baseline.ts";
import { listed } from "./findings.ts";
import type { GateOutcome } from "./hold-to-gate.ts";

/** Updates the baseline if that was asked for, and returns what there is to say of it. */
export function storeBaseline(
  { gate, findings, results }: Omit<GateOutcome, "confirmations">,
  run: string,
  warn: (message: string) => void,
): string[] {
  const { baselinePath: path } = gate;
  if (!gate.updateBaseline || path === undefined) return [];
  // Otherwise the same command would pass the second time.
  const isRefused = gate.gate && findings.verdict !== "pass";
  const notes = isRefused
    ? ["The baseline was not updated, since the gate did not pass."]
    : updateBaseline(path, results, run);
  const failing = isRefused ? [] : results.filter(({ passed, unfit }) => !passed && !unfit);
  for (const line of listed("the baseline stores these as failing, so only a further fall can regress", failing))
    warn(line);
  return [...notes, existsSync(path) ? `Baseline: ${path}` : "No baseline was made: nothing could be stored."];
}
