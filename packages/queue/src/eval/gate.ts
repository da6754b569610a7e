import { basename } from "node:path";
import { groupBy } from "@are-sim/core";
import { foldSamples } from "@are-sim/grading";
import {
  type Baseline,
  type EpisodeRow,
  findMismatches,
  findRegressions,
  GATE_DEFAULTS,
  type GatedResult,
  hasVerdict,
  type RunOutcome,
  updateBaseline,
  weighDrops,
} from "@are-sim/runner";

export interface GateOutcome {
  regressions: string[];
  /** For each figure that fell, whether that is more than noise. */
  noise: string[];
  mismatches: string[];
  /** Entries of the baseline whose cases now have no verdict. */
  uncompared: string[];
  baselinePath: string;
  /** What was left out of the baseline, if it was updated. */
  baselineNotes: string[];
}

/** The baseline's entry for a run as a whole. */
export const WHOLE = "(all)";

export function applyGate(
  {
    path,
    plan: {
      subjects: [subject],
      models,
    },
    results: { episodes },
  }: RunOutcome<EpisodeRow[]>,
  use: { baseline: Baseline | undefined; baselinePath: string; gatesWhole: boolean; updates: boolean },
): GateOutcome {
  const { baseline = Object.create(null), baselinePath, gatesWhole, updates } = use;
  const made = { model: subject?.model ?? undefined, judge_model: models?.judge?.model, runs_on: subject?.agent };
  const results = Array.from(
    groupBy(episodes, ({ scenario }) => scenario),
    // One sample in three that leaks or misroutes is a fault, so each case needs all of its samples.
    ([task, rows]) => resultOf(task, rows, 1, { ...made, task_hash: rows[0]?.fingerprint.slice(0, 12) }),
  );
  if (gatesWhole) results.push(resultOf(WHOLE, episodes, GATE_DEFAULTS.minPassRate, made));
  return {
    regressions: findRegressions(results, baseline, GATE_DEFAULTS),
    noise: weighDrops(results, baseline),
    mismatches: findMismatches(results, baseline),
    uncompared: results.flatMap(({ task, unfit }) => (unfit && baseline[task] ? task : [])),
    baselinePath,
    baselineNotes: updates ? updateBaseline(baselinePath, results, basename(path)) : [],
  };
}

function resultOf(
  task: string,
  rows: readonly EpisodeRow[],
  minPassRate: number,
  provenance: GatedResult["provenance"],
): GatedResult {
  const { repeats, isIncomplete, ...scores } = foldSamples(
    rows.map((row) => ({
      passed: row.status === "pass",
      mean: row.metrics.judgeMean ?? null,
      ranOk: row.status !== "error",
      isIncomplete: !hasVerdict(row),
    })),
    minPassRate,
  );
  return {
    task,
    provenance,
    hasRubric: true,
    ...scores,
    ...repeats,
    unfit: isIncomplete ? "it has no verdict" : undefined,
  };
}
