import { erf, mean, probit, sampleVariance, sum } from "simple-statistics";
import { logChoose, type Tally } from "./estimates.ts";

/** Chances by whole-numbered outcome. */
type Distribution = Map<number, number>;

const POWER = 0.8;
/** Dropping chances below this keeps the exact tests quick on any number of samples. */
const NEGLIGIBLE = 1e-18;
/** Every number of repeats up to 10 divides it, so their pass rates become whole numbers. */
const RATE_SCALE = 2520;
const MAX_EXACT_FLIPS = 40;

/** Fisher's exact test, two-sided. Given several scenarios, it compares only within each. */
export function fisherTest(pairs: readonly (readonly [Tally, Tally])[]): number {
  const passesOfFirst = pairs.map(([a, b]) => hypergeometric(a, b)).reduce(convolve);
  const observed = passesOfFirst.get(sum(pairs.map(([a]) => a.passes))) ?? 0;
  return Math.min(1, sum([...passesOfFirst.values()].filter((chance) => chance <= observed * (1 + 1e-7))));
}

/**
 * The paired sign-flip test, two-sided, on one difference a scenario: however often a scenario is repeated, it counts
 * once. With one sample each, it is McNemar's exact test.
 */
export function signFlipTest(differences: readonly number[]): number {
  const gaps = differences.map((difference) => Math.round(difference * RATE_SCALE)).filter((gap) => gap !== 0);
  const observed = Math.abs(sum(gaps));
  if (observed === 0) return 1;
  if (gaps.length > MAX_EXACT_FLIPS) {
    const continuity = gaps.reduce((least, gap) => Math.min(least, Math.abs(gap)), observed);
    return 1 - erf((observed - continuity) / Math.sqrt(2 * sum(gaps.map((gap) => gap ** 2))));
  }
  const totals = gaps
    .map((gap): Distribution => new Map([gap, -gap].map((flipped) => [flipped, 0.5])))
    .reduce(convolve);
  return Math.min(1, sum([...totals].flatMap(([total, chance]) => (Math.abs(total) >= observed ? chance : []))));
}

/** Holm's correction, which keeps the chance of any false finding at that of a single test. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  let floor = 0;
  const ascending = [...pValues.entries()].sort(([, a], [, b]) => a - b);
  for (const [rank, [index, pValue]] of ascending.entries()) {
    floor = Math.max(floor, Math.min(1, pValue * (pValues.length - rank)));
    adjusted[index] = floor;
  }
  return adjusted;
}

/** Samples of each subject that would show this gap four times in five (Fleiss, with the continuity correction). */
export function samplesNeeded(a: number, b: number, alpha: number): number {
  const gap = Math.abs(a - b);
  const pooled = (a + b) / 2;
  const plain =
    ((probit(1 - alpha / 2) * Math.sqrt(2 * pooled * (1 - pooled)) +
      probit(POWER) * Math.sqrt(a * (1 - a) + b * (1 - b))) /
      gap) **
    2;
  return Math.ceil((plain / 4) * (1 + Math.sqrt(1 + 4 / (plain * gap))) ** 2);
}

/** Scenarios like these that would show their mean difference four times in five. */
export function scenariosNeeded(differences: readonly number[], alpha: number): number {
  const byPower =
    ((probit(1 - alpha / 2) + probit(POWER)) ** 2 * sampleVariance([...differences])) / mean([...differences]) ** 2;
  const shareThatDiffer = differences.filter((difference) => difference !== 0).length / differences.length;
  return Math.ceil(Math.max(byPower, fewestFlips(alpha) / shareThatDiffer));
}

/** With fewer scenarios than this, the sign-flip test could never reach `alpha`. */
export function fewestFlips(alpha: number): number {
  return Math.ceil(Math.log2(2 / alpha));
}

function hypergeometric(a: Tally, b: Tally): Distribution {
  const passes = a.passes + b.passes;
  const chances: Distribution = new Map();
  for (let ofA = Math.max(0, passes - b.judged); ofA <= Math.min(passes, a.judged); ofA++) {
    const chance = Math.exp(
      logChoose(a.judged, ofA) + logChoose(b.judged, passes - ofA) - logChoose(a.judged + b.judged, passes),
    );
    if (chance > NEGLIGIBLE) chances.set(ofA, chance);
  }
  return chances;
}

function convolve(first: Distribution, second: Distribution): Distribution {
  const both: Distribution = new Map();
  for (const [a, chanceOfA] of first) {
    for (const [b, chanceOfB] of second) both.set(a + b, (both.get(a + b) ?? 0) + chanceOfA * chanceOfB);
  }
  return both;
}

/** Student's t-test with pooled variance, two-sided. The deviations are those of the samples themselves (divided by n). */
export function studentTest(...groups: [Sampled, Sampled]): number {
  const [a, b] = groups;
  const freedom = a.count + b.count - 2;
  const variance = sum(groups.map(({ count, deviation }) => count * deviation ** 2)) / freedom;
  const angle = Math.atan(Math.abs(a.mean - b.mean) / Math.sqrt(variance * (1 / a.count + 1 / b.count) * freedom));
  // The distribution's closed form for whole degrees of freedom, which the library lacks.
  const isOdd = freedom % 2 === 1;
  let [term, series] = [isOdd ? Math.cos(angle) : 1, 0];
  for (let power = Number(isOdd); power <= freedom - 2; power += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  return 1 - (isOdd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series);
}

export interface Sampled {
  count: number;
  mean: number;
  deviation: number;
}
