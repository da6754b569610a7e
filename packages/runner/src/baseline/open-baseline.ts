import { join } from "node:path";
import { SetupError } from "@are-sim/core";
import { type Baseline, readBaseline } from "./baseline.ts";

export interface BaselineUse {
  baselinesDir: string;
  gate?: boolean;
  updateBaseline?: boolean;
}

/** Called before anything is spent. `tasks` are the ids that the gate should guard. */
export function openBaseline(
  name: string,
  tasks: readonly string[],
  { baselinesDir, gate, updateBaseline }: BaselineUse,
  warn: (message: string) => void,
): { baseline: Baseline | undefined; baselinePath: string } {
  const baselinePath = join(baselinesDir, `${name}.json`);
  const baseline = readBaseline(baselinePath);
  if (gate && !baseline && !updateBaseline)
    throw new SetupError(`--gate needs a baseline, and there is no ${baselinePath}; make one with --update-baseline`);
  const unguarded = gate && baseline ? tasks.filter((id) => !baseline[id]) : [];
  if (unguarded.length === tasks.length)
    warn(`${baselinePath} has no entry for any task of this run, so nothing can regress`);
  else if (unguarded.length > 0)
    warn(`${baselinePath} has no entry for these, so they cannot regress: ${unguarded.join(", ")}`);
  return { baseline, baselinePath };
}
