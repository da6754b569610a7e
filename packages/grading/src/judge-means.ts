import { roundLikePython } from "./python/values.ts";

/** The mean and population deviation of samples' judge means, rounded as baselines store them. */
export function summariseMeans(means: readonly number[]): { mean: number | null; stdev: number | null } {
  if (means.length === 0) return { mean: null, stdev: null };
  const meanOf = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
  const mean = meanOf(means);
  return {
    mean: roundLikePython(mean),
    stdev: roundLikePython(Math.sqrt(meanOf(means.map((each) => (each - mean) ** 2)))),
  };
}
