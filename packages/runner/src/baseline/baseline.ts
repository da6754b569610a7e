import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, SetupError } from "@are-sim/core";

/** What produced a result, so that a later comparison can say whether it is like for like. */
export interface Provenance {
  model?: string;
  judge_model?: string;
  claude_version?: string;
  task_hash?: string;
  /** Settings of the agent's own that were turned off. */
  settings_off?: string[];
}

export interface Scores {
  passed: boolean;
  /** The judge's. */
  mean: number | null;
  pass_rate?: number;
  n?: number;
  stdev?: number | null;
}

/** By task. The format is agent-evals' own, which has no version: any key could be a task's id. */
export type Baseline = Record<string, Scores & Provenance & { run?: string }>;

/** One task's result, as the gate sees it. */
export interface GatedResult extends Scores {
  task: string;
  hasRubric: boolean;
  /** False if no sample ran to its end. */
  ranOk: boolean;
  /** Why it must not become the baseline, if there is a reason. */
  unfit: string | undefined;
  provenance: Provenance;
}

/** `undefined` if there is no such file. */
export function readBaseline(path: string): Baseline | undefined {
  if (!existsSync(path)) return undefined;
  let baseline: Baseline;
  try {
    baseline = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (cause) {
    throw new SetupError(`cannot read the baseline ${path}: ${messageOf(cause)}`, { cause });
  }
  if (baseline?.constructor === Array || typeof baseline !== "object" || baseline === null)
    throw new SetupError(`the baseline ${path} must be a JSON object`);
  const isNumber = (value: unknown): boolean => value === undefined || value === null || typeof value === "number";
  for (const [task, entry] of Object.entries(baseline)) {
    // An entry that cannot be compared would let its task regress unseen.
    const isSound =
      typeof entry?.passed === "boolean" &&
      [entry.mean, entry.n, entry.stdev].every(isNumber) &&
      ((entry.n ?? 1) < 2 || typeof entry.pass_rate === "number");
    if (!isSound)
      throw new SetupError(
        `the baseline ${path} cannot be compared with: its entry "${task}" needs passed, and numbers for mean, n and pass_rate`,
      );
  }
  return Object.assign(Object.create(null), baseline);
}

/** Merges results into the file as it is now, and returns a line for each that was left out. */
export function updateBaseline(path: string, results: readonly GatedResult[], run: string): string[] {
  const baseline: Baseline = readBaseline(path) ?? Object.create(null);
  const notes: string[] = [];
  for (const { task, passed, mean, pass_rate, n, stdev, hasRubric, unfit, provenance } of results) {
    const stored = baseline[task];
    const lacksMean = mean === null && typeof stored?.mean === "number";
    const isSameTask = stored?.task_hash === undefined || stored.task_hash === provenance.task_hash;
    if (unfit) notes.push(`baseline for ${task} not updated: ${unfit}`);
    else if (lacksMean && !isSameTask && hasRubric) {
      notes.push(
        `baseline for ${task} kept: judge was skipped and the task changed; rerun with the judge to update it`,
      );
    } else
      baseline[task] = {
        passed,
        mean: lacksMean && isSameTask ? stored.mean : mean,
        run,
        pass_rate,
        n,
        stdev,
        ...provenance,
      };
  }
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.partial`, `${JSON.stringify(baseline, null, 2)}\n`);
  renameSync(`${path}.partial`, path);
  return notes;
}
