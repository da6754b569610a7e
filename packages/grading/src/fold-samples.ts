import { meanOf } from "./mean.ts";
import { roundLikePython } from "./python/values.ts";

export interface GradedSample {
  passed: boolean;
  /** The judge's. */
  mean: number | null;
  ranOk: boolean;
  isIncomplete: boolean;
}

/** A task's result over its samples. The figures are named and rounded as baselines store them. */
export interface FoldedSamples extends GradedSample {
  /** Absent for a single sample. `stdev` is the population deviation of the judge's means. */
  repeats?: { pass_rate: number; n: number; stdev: number | null };
}

/** The one rule by which a repeated task passes. */
export function foldSamples(samples: readonly GradedSample[], minPassRate: number): FoldedSamples {
  const n = samples.length;
  const passes = samples.filter(({ passed }) => passed).length;
  // Rounded first, which is why 2 of 3 reaches 0.67.
  const pass_rate = roundLikePython(passes / n);
  // Past 199 samples, rounding would let a failure through a rate of 1.
  const reachesRate = minPassRate < 1 ? pass_rate >= minPassRate - 1e-9 : passes === n;
  const ranOk = samples.some((sample) => sample.ranOk);
  const isIncomplete = samples.some((sample) => sample.isIncomplete);
  const { mean, stdev } = summarise(samples.flatMap((sample) => sample.mean ?? []));
  return {
    ...{ passed: reachesRate && ranOk && !isIncomplete, mean, ranOk, isIncomplete },
    repeats: n > 1 ? { pass_rate, n, stdev } : undefined,
  };
}

function summarise(means: readonly number[]): { mean: number | null; stdev: number | null } {
  if (means.length === 0) return { mean: null, stdev: null };
  const mean = meanOf(means);
  return {
    mean: roundLikePython(mean),
    stdev: roundLikePython(Math.sqrt(meanOf(means.map((each) => (each - mean) ** 2)))),
  };
}
