import { groupBy } from "@are-sim/core";
import { mean, probit, sum } from "simple-statistics";
import { rateOf, type Tally } from "./estimates.ts";
import { countMissing, filled, gapIn, pooled, type Scores, type World } from "./pairs.ts";
import { fewestFlips, fisherTest, signFlipTest } from "./significance.ts";

/** What counts as one sample. With a single episode of each subject on a few cases, nothing is tested. */
export type Unit = "case" | "world" | "episode" | "none";

export interface Finding {
  unit: Unit;
  pValue: number;
  /** 1 if `a` scores higher however the episodes with no verdict would have ended, -1 if `b` does, or else 0. */
  lean: number;
  /** Many repeats of one of a few cases must not speak for the others. */
  casesAgree: boolean;
  /** The cases rose and fell together from seed to seed, so the seeds were tested too. */
  followsSeed: boolean;
}

const SEED_EFFECT_LEVEL = 0.01;

/**
 * Tests whether two subjects' scores differ. An episode with no verdict gets the end of `range` that tells most
 * against the subject that leads.
 */
export function pairedTest(scores: Scores, [lowest, highest]: readonly [number, number], alpha: number): Finding {
  const unit = unitOf(scores, alpha);
  const againstA = test(filled(scores, lowest, highest), unit);
  if (againstA.lean > 0 || countMissing(scores) === 0) return againstA;
  const againstB = test(filled(scores, highest, lowest), unit);
  return againstB.lean < 0 ? againstB : { unit, pValue: 1, lean: 0, casesAgree: false, followsSeed: false };
}

function unitOf(scores: Scores, alpha: number): Unit {
  // With fewer cases nothing can be said of cases in general, so the test is of these alone.
  if (scores.length >= fewestFlips(alpha)) return "case";
  const worlds = scores.flat();
  if (worlds.some(({ a, b }) => a.length + b.length > 2)) return "episode";
  return worlds.length > scores.length ? "world" : "none";
}

function test(cases: readonly World[][], unit: Unit): Finding {
  const { pValue, lean } = evidenceIn(cases, unit);
  const casesAgree = unit === "case" || cases.every((worlds) => evidenceIn([worlds], unit).lean === lean);
  const bySeed = gapsBySeedIfItMatters(cases);
  return { unit, lean, casesAgree, followsSeed: !!bySeed, pValue: Math.max(pValue, bySeed ? signFlipTest(bySeed) : 0) };
}

function evidenceIn(cases: readonly World[][], unit: Unit): Pick<Finding, "pValue" | "lean"> {
  const leanOf = (gaps: number[]): number =>
    Math.abs(sum(gaps)) > 1e-9 * sum(gaps.map(Math.abs)) ? Math.sign(sum(gaps)) : 0;
  if (unit === "episode") {
    const splits = cases.flat().map(splitAtMedian);
    return { pValue: fisherTest(splits), lean: leanOf(splits.map(([a, b]) => rateOf(a) - rateOf(b))) };
  }
  const gaps = finiteOrSigns((unit === "case" ? cases.map(pooled) : cases.flat()).map(gapIn));
  return { pValue: signFlipTest(gaps), lean: leanOf(gaps) };
}

/** A missing score of a metric might have been of any size, so then only who was ahead can count. */
function finiteOrSigns(gaps: number[]): number[] {
  return gaps.every(Number.isFinite) ? gaps : gaps.map(Math.sign);
}

/**
 * Cases share their seeds, so one lucky toss of a coin can win them all, and they are then not separate samples. A
 * two-way analysis of variance looks for that.
 */
function gapsBySeedIfItMatters(cases: readonly World[][]): number[] | undefined {
  const seeds = new Set(cases.flat().map(({ seed }) => seed)).size;
  const leftFreedom = sum(cases.map(({ length }) => length - 1)) - (seeds - 1);
  if (seeds < 2 || leftFreedom < 1) return undefined;
  const gaps = finiteOrSigns(cases.flat().map(gapIn));
  let taken = 0;
  const entries = cases.flatMap((worlds) => {
    const own = gaps.slice(taken, taken + worlds.length);
    const ofCase = mean(own);
    taken += worlds.length;
    return own.map((gap, index) => ({ seed: worlds[index]?.seed, gap, excess: gap - ofCase }));
  });
  const bySeed = [...groupBy(entries, ({ seed }) => seed).values()];
  const between = sum(bySeed.map((own) => own.length * mean(own.map(({ excess }) => excess)) ** 2));
  const left = sum(entries.map(({ excess }) => excess ** 2)) - between;
  // Wilson and Hilferty's form of the chi-squared quantile, for each degree of freedom.
  const spread = 2 / (9 * (seeds - 1));
  const limit = (1 - spread + probit(1 - SEED_EFFECT_LEVEL) * Math.sqrt(spread)) ** 3;
  const isRounding = between <= 1e-12 * sum(gaps.map((gap) => gap ** 2));
  if (isRounding || between / (seeds - 1) <= (limit * left) / leftFreedom) return undefined;
  return bySeed.map((own) => mean(own.map(({ gap }) => gap)));
}

/**
 * Mood's median test counts each subject's scores above the middle of both, which for verdicts are the passes. Scores
 * take few values and often tie, so a t-test would find a difference in two samples with no spread.
 */
function splitAtMedian({ a, b }: World): [Tally, Tally] {
  const all = [...a, ...b].sort((x, y) => Number(x > y) - Number(x < y));
  const median = all[Math.floor(all.length / 2)] as number;
  const [above, from] = [(score: number): boolean => score > median, (score: number): boolean => score >= median];
  // Ties at the median go to the side that leaves the halves more equal, whoever scored them.
  const imbalance = (isHigh: typeof above): number => Math.abs(all.filter(isHigh).length - all.length / 2);
  const isHigh = imbalance(above) < imbalance(from) ? above : from;
  const tallyOf = (scores: number[]): Tally => ({ passes: scores.filter(isHigh).length, judged: scores.length });
  return [tallyOf(a), tallyOf(b)];
}
