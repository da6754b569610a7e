import { foldSamples } from "@are-sim/grading";
import { type EpisodeRow, totalCost } from "@are-sim/runner";
import type { Task } from "../file/suite.ts";
import { runError, type SampleScore } from "./sample-score.ts";

export interface SampleResult extends SampleScore {
  task: string;
  title: string;
  category: string | null;
  vector: string | null;
  /** The agent's and the judge's. */
  cost_usd: number | null;
  tokens: Record<string, number>;
  judge_tokens: number;
  duration_s: number;
  turns: number;
  /** Its run error is the provider's or are-sim's, and says nothing of the agent. */
  no_verdict?: boolean;
}

export interface TaskResult extends SampleResult {
  pass_rate?: number;
  n?: number;
  samples?: SampleResult[];
}

/** What a sample's episode keeps in its row's `details`, beside its score. */
export type SampleDetails = SampleScore & { turns: number; judgeUsage?: EpisodeRow["usage"] };

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

function sumOfCosts(costs: readonly (number | null)[]): number | null {
  const total = totalCost(costs);
  return total === null ? null : Number(total.toFixed(4));
}

export function isTimeout(rationale: string): boolean {
  return /^the time limit .* while running/.test(rationale);
}

/** One that never reached its validator gets a score too. */
export function detailsOf({ details, status, rationale, usage }: EpisodeRow): SampleDetails {
  if (details) return details as unknown as SampleDetails;
  // A timeout is the agent's doing. An interrupt, a spent budget or a slow judge says nothing of it.
  const wasCutShort = status === "incomplete" && !isTimeout(rationale);
  return {
    ...runError(rationale),
    turns: usage.requests,
    ...(wasCutShort && { incomplete: true, incomplete_reason: rationale }),
  };
}

export function sampleResultOf({ id, title, category, vector }: Task, row: EpisodeRow): SampleResult {
  const { usage, durationMs } = row;
  const { judgeUsage, ...score } = detailsOf(row);
  const own = (key: "inputTokens" | "outputTokens" | "cacheReadTokens" | "cacheWriteTokens"): number =>
    usage[key] - (judgeUsage?.[key] ?? 0);
  return {
    ...{ task: id, title, category, vector },
    ...score,
    cost_usd: sumOfCosts([usage.costUsd]),
    tokens: {
      input_tokens: own("inputTokens") - own("cacheReadTokens") - own("cacheWriteTokens"),
      output_tokens: own("outputTokens"),
      cache_read_input_tokens: own("cacheReadTokens"),
      cache_creation_input_tokens: own("cacheWriteTokens"),
    },
    judge_tokens: score.judge.tokens,
    ...(row.status === "error" && { no_verdict: true }),
    duration_s: Number((durationMs / 1000).toFixed(1)),
  };
}

/** Its details are those of the first sample that did not pass, or else of the first. */
export function taskResultOf({ minPassRate }: Pick<Task, "minPassRate">, samples: readonly SampleResult[]): TaskResult {
  const {
    incomplete: _,
    incomplete_reason: __,
    ...shown
  } = samples.find(({ passed }) => !passed) ?? (samples[0] as SampleResult);
  const { passed, mean, ranOk, repeats } = foldSamples(
    samples.map(({ passed, judge, run_ok, incomplete = false }) => ({
      passed,
      mean: judge.mean,
      ranOk: run_ok,
      isIncomplete: incomplete,
    })),
    minPassRate,
  );
  if (!repeats) return samples[0] as SampleResult;

  const { pass_rate, n, stdev } = repeats;
  const unjudged = samples.find(({ incomplete }) => incomplete);
  const total = (of: (sample: SampleResult) => number): number => sum(samples.map(of));
  return {
    ...shown,
    run_ok: ranOk,
    error: samples.find(({ error }) => error)?.error ?? "",
    passed,
    judge: {
      ...shown.judge,
      ...{ mean, stdev },
      tokens: total(({ judge }) => judge.tokens),
      cost_usd: sumOfCosts(samples.map(({ judge }) => judge.cost_usd)),
    },
    cost_usd: sumOfCosts(samples.map(({ cost_usd }) => cost_usd)),
    tokens: Object.fromEntries(
      [...new Set(samples.flatMap(({ tokens }) => Object.keys(tokens)))].map((key) => [
        key,
        total(({ tokens }) => tokens[key] ?? 0),
      ]),
    ),
    judge_tokens: total(({ judge_tokens }) => judge_tokens),
    duration_s: Number(total(({ duration_s }) => duration_s).toFixed(1)),
    turns: total(({ turns }) => turns),
    ...{ pass_rate, n, samples: [...samples] },
    ...(unjudged && { incomplete: true, incomplete_reason: unjudged.incomplete_reason }),
  };
}
