import type { RunPlan } from "../plan.ts";
import type { EpisodeRow } from "../results.ts";

export interface ComparedRun {
  path: string;
  episodes: readonly EpisodeRow[];
  plan: RunPlan | undefined;
  /** By scenario, why a replay could not make its cases comparable. */
  obstacles?: ReadonlyMap<string, string>;
}

/** The keys that some episode of every run has. */
export function sharedBy(runs: readonly ComparedRun[], keyOf: (row: EpisodeRow) => string): Set<string> {
  const [first = [], ...others] = runs.map(({ episodes }) => new Set(episodes.map(keyOf)));
  return new Set([...first].filter((key) => others.every((keys) => keys.has(key))));
}
