import { gammaln, mean, probit, sampleVariance, sum } from "simple-statistics";

/** The judged episodes of one subject on one scenario. */
export interface Tally {
  passes: number;
  judged: number;
}

export const ALPHA = 0.05;

export function rateOf({ passes, judged }: Tally): number {
  return passes / judged;
}

/** Wilson's 95% interval, which stays honest at 0%, at 100% and with few samples. */
export function wilsonInterval(rate: number, samples: number): [number, number] {
  const spread = probit(1 - ALPHA / 2) ** 2 / samples;
  const centre = (rate + spread / 2) / (1 + spread);
  const margin = Math.sqrt(spread * rate * (1 - rate) + spread ** 2 / 4) / (1 + spread);
  return [rate === 0 ? 0 : centre - margin, rate === 1 ? 1 : centre + margin];
}

/**
 * The mean of several scenarios' pass rates. Repeats of one scenario tend to agree, so the interval counts only as
 * many samples as the spread between scenarios supports: from one a scenario up to one an episode.
 */
export function clusteredRate(tallies: readonly Tally[]): { rate: number; interval: [number, number] } {
  const rates = tallies.map(rateOf);
  const rate = mean(rates);
  const episodes = sum(tallies.map(({ judged }) => judged));
  if (rates.length === 1) return { rate, interval: wilsonInterval(rate, episodes) };
  const supported = rate === 0 || rate === 1 ? 0 : (rate * (1 - rate) * rates.length) / sampleVariance(rates);
  return { rate, interval: wilsonInterval(rate, Math.min(episodes, Math.max(rates.length, supported))) };
}

/** The unbiased estimate of the chance that at least one of k tries passes. */
export function passAtK({ passes, judged }: Tally, k: number): number {
  return 1 - passHatK({ passes: judged - passes, judged }, k);
}

/** The unbiased estimate of the chance that all of k tries pass. */
export function passHatK({ passes, judged }: Tally, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passes - drawn) / (judged - drawn);
  return chance;
}

export function logChoose(total: number, chosen: number): number {
  return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1);
}
