import type { Billing } from "@are-sim/agents";
import {
  type Baseline,
  findMismatches,
  findRegressions,
  type GatedResult,
  type Provenance,
  weighDrops,
} from "@are-sim/runner";
import * as z from "zod";
import type { Suite } from "../file/suite.ts";
import type { TaskResult } from "./task-result.ts";

/** How a run was made. */
export interface RunFacts {
  run: string;
  billing: Billing;
  /** In place of the suite's, if the command line named one. */
  model?: string;
  judge_model?: string;
  /** The agent that ran, unless it was Claude Code. */
  runs_on?: string;
  /** Tasks that a rescore found to ask for something else than they did in the run. */
  outdated?: string[];
  /** By task: the agent's own settings that it did not get. */
  settings_off?: Record<string, string[]>;
}

/** The keys that a suite's results.json has beside are-sim's own. */
export interface SuiteResults extends RunFacts {
  agent: string;
  suite: string;
  repeat?: number;
  results: TaskResult[];
  regressions: string[];
  baseline_mismatch?: string[];
  /** For each figure that fell, whether that is more than noise. */
  noise: string[];
}

/** What a suite adds to an entry of its baseline. One with no `runs_on` ran on Claude Code. */
interface SuiteProvenance extends Provenance {
  claude_version?: string;
  /** Settings of the agent's own that were turned off. */
  settings_off?: string[];
}

export const provenanceShape = z.object({
  claude_version: z.string().nullish(),
  settings_off: z.array(z.string()).optional(),
});

function claudeFactsOf(
  { claude_version, runs_on, settings_off }: SuiteProvenance,
  isNew: boolean,
): Record<string, string | undefined> {
  return {
    claude_version,
    agent: runs_on ?? (isNew || claude_version ? "claude-code" : undefined),
    "settings turned off": settings_off?.join(", ") || "none",
  };
}

export function suiteResultsOf(
  suite: Suite,
  facts: RunFacts,
  results: TaskResult[],
  baseline: Baseline = Object.create(null),
): SuiteResults {
  const gated = gatedResultsOf(suite, { ...facts, results });
  const mismatches = findMismatches(gated, baseline, claudeFactsOf);
  return {
    agent: suite.agent,
    suite: suite.file,
    ...facts,
    repeat: results[0]?.n,
    results,
    regressions: findRegressions(gated, baseline, {
      meanDrop: suite.regression_drop,
      passRateDrop: suite.regression_pass_drop,
    }),
    baseline_mismatch: mismatches.length > 0 ? mismatches : undefined,
    noise: weighDrops(gated, baseline),
  };
}

/** A result whose task has left the suite is not gated. */
export function gatedResultsOf(
  suite: Suite,
  { results, ...facts }: RunFacts & Pick<SuiteResults, "results">,
): GatedResult[] {
  const tasks = new Map(suite.tasks.map((task) => [task.id, task]));
  return results.flatMap((result) => {
    const task = tasks.get(result.task);
    if (!task) return [];
    const { passed, run_ok, judge, pass_rate, n, samples = [result] } = result;
    const turnedOff = facts.settings_off?.[task.id];
    // An outage that was stored as a low pass rate would hide later regressions.
    const unfit = [
      result.incomplete && "it is incomplete",
      samples.some((sample) => !sample.run_ok) && "it had a run error",
      facts.outdated?.includes(task.id) && "it has changed since the run; run it again",
    ].find((reason) => typeof reason === "string");
    const hasRubric = task.rubric.length > 0;
    return {
      ...{ task: task.id, passed, ranOk: run_ok, unfit, hasRubric },
      ...{ mean: hasRubric ? judge.mean : null, pass_rate, n, stdev: judge.stdev },
      provenance: {
        model: facts.model ?? task.model,
        judge_model: facts.judge_model ?? suite.judge_model,
        claude_version: samples.find(({ env }) => env?.claude_code_version)?.env.claude_code_version,
        task_hash: task.hash,
        runs_on: facts.runs_on,
        settings_off: turnedOff?.length ? turnedOff : undefined,
      } as SuiteProvenance,
    };
  });
}
