import { mean, sampleCorrelation, sampleVariance, sum } from "simple-statistics";
import { ALPHA, clusteredRate, type Tally, wilsonInterval } from "./estimates.ts";
import type { Finding, Unit } from "./paired-test.ts";
import { countMissing, filled, gapIn, pooled, type Scores, type World } from "./pairs.ts";
import { studentQuantile } from "./significance.ts";

type Interval = [number, number];

/** The 95% interval of a gap in pass rate, wide enough for any ending of the episodes with no verdict. */
export function rateGapInterval(scores: Scores, { unit, followsSeed }: Finding): Interval | null {
  if (unit === "none" || followsSeed) return null;
  const againstA = newcombeInterval(filled(scores, 0, 1), unit);
  return countMissing(scores) === 0 ? againstA : [againstA[0], newcombeInterval(filled(scores, 1, 0), unit)[1]];
}

/** Student's 95% interval of a gap in means. A missing score leaves it without bounds, and no spread without width. */
export function meanGapInterval(scores: Scores, { unit, followsSeed }: Finding): Interval | null {
  if (unit === "none" || followsSeed || countMissing(scores) > 0) return null;
  const cases = scores as World[][];
  const gaps = cases.map(pooled).map(gapIn);
  // The samples whose means add up to the gap.
  const parts =
    unit === "case"
      ? [gaps]
      : cases.flatMap((worlds) => (unit === "world" ? [worlds.map(gapIn)] : Object.values(pooled(worlds))));
  const freedom = Math.min(...parts.map(({ length }) => length)) - 1;
  if (freedom < 1) return null;
  const variance = sum(parts.map((part) => sampleVariance(part) / part.length));
  const margin = (studentQuantile(ALPHA, freedom) * Math.sqrt(variance)) / (unit === "case" ? 1 : cases.length);
  const gap = mean(gaps);
  return margin > 1e-9 * Math.abs(gap) ? [gap - margin, gap + margin] : null;
}

/** The test has the last word, so the interval of a gap that it did not find reaches zero. */
export function reachingZero(interval: Interval | null): Interval | null {
  return interval && [Math.min(0, interval[0]), Math.max(0, interval[1])];
}

/** Newcombe's method, which joins the intervals of the two rates and allows for how the pairs go together. */
function newcombeInterval(cases: readonly World[][], unit: Unit): Interval {
  const whole = cases.map(pooled);
  const [a, b] = (["a", "b"] as const).map((side) => {
    const tallies = whole.map((each): Tally => ({ passes: sum(each[side]), judged: each[side].length }));
    const { rate, interval } = clusteredRate(tallies);
    // A few cases stand only for themselves, so the spread between them is no doubt about the rate.
    const episodes = tallies.length ** 2 / sum(tallies.map(({ judged }) => 1 / judged));
    const [low, high] = unit === "case" ? interval : wilsonInterval(rate, episodes);
    const rates = (unit === "case" ? whole : cases.flat()).map((each) => mean(each[side]));
    return { rate, below: rate - low, above: high - rate, rates };
  }) as [Side, Side];
  const correlation = unit === "episode" ? 0 : correlationOf(a.rates, b.rates);
  const join = (x: number, y: number): number => Math.sqrt(x ** 2 + y ** 2 - 2 * correlation * x * y);
  return [a.rate - b.rate - join(a.below, b.above), a.rate - b.rate + join(a.above, b.below)];
}

interface Side {
  rate: number;
  below: number;
  above: number;
  rates: number[];
}

/** With Newcombe's correction for continuity, so that subjects which always agree still get an interval. */
function correlationOf(a: number[], b: number[]): number {
  const spread = Math.sqrt(sampleVariance(a) * sampleVariance(b));
  if (spread < 1e-12) return 0;
  const plain = sampleCorrelation(a, b);
  return plain > 0 ? Math.max(0, plain - 1 / (2 * (a.length - 1) * spread)) : plain;
}
