import { mean } from "simple-statistics";

/** Cohen's kappa with quadratic weights: 1 is full agreement, and 0 is chance. `null` if both always gave one same score. */
export function weightedKappa(pairs: readonly (readonly [number, number])[]): number | null {
  if (pairs.length === 0) return null;
  const meanOf = (figure: (a: number, b: number) => number): number => mean(pairs.map(([a, b]) => figure(a, b)));
  const byChance = meanOf((a, b) => a * a + b * b) - 2 * meanOf((a) => a) * meanOf((_a, b) => b);
  return byChance < 1e-12 ? null : 1 - meanOf((a, b) => (a - b) ** 2) / byChance;
}
