import { groupBy } from "@are-sim/core";
import { mean } from "simple-statistics";
import type { Cell, Sample } from "./cells.ts";

/** Two subjects, with their cells of each case that both were set. */
export interface SubjectPair {
  a: string;
  b: string;
  cases: [Cell, Cell][];
}

/** What each of two subjects scored on one case with one seed. */
export interface World<Score = number> {
  seed: number;
  a: Score[];
  b: Score[];
}

/** By case, the worlds that both subjects met. `null` is the score of an episode with no verdict. */
export type Scores = World<number | null>[][];

export function pairsOf(cells: readonly Cell[]): SubjectPair[] {
  const subjects = [...groupBy(cells, ({ subject }) => subject)];
  return subjects.flatMap(([a, ofA], index) =>
    subjects.slice(index + 1).map(([b, ofB]): SubjectPair => {
      const byCase = new Map(ofB.map((cell) => [cell.fingerprint, cell]));
      const cases = ofA.flatMap((cell): [Cell, Cell][] => {
        const other = byCase.get(cell.fingerprint);
        return other ? [[cell, other]] : [];
      });
      return { a, b, cases };
    }),
  );
}

/** `scoreOf` is asked about each episode that has a verdict. One for which it gives no number is left out. */
export function scoresOf(cases: SubjectPair["cases"], scoreOf: (sample: Sample) => unknown): Scores {
  return cases
    .map(([ofA, ofB]) => {
      const worlds = new Map<number, World<number | null>>();
      const enter = (side: "a" | "b", sample: Sample): void => {
        const score = sample.passed === null ? null : scoreOf(sample);
        if (score !== null && !Number.isFinite(score)) return;
        const world = worlds.get(sample.seed) ?? { seed: sample.seed, a: [], b: [] };
        worlds.set(sample.seed, world);
        world[side].push(score as number | null);
      };
      for (const sample of ofA.samples) enter("a", sample);
      for (const sample of ofB.samples) enter("b", sample);
      return [...worlds.values()].filter(({ a, b }) => a.length > 0 && b.length > 0);
    })
    .filter((worlds) => worlds.length > 0);
}

/** The scores, had each subject's episodes with no verdict all ended with the one given for it. */
export function filled(scores: Scores, forA: number, forB: number): World[][] {
  return scores.map((worlds) =>
    worlds.map(({ seed, a, b }) => ({
      seed,
      a: a.map((score) => score ?? forA),
      b: b.map((score) => score ?? forB),
    })),
  );
}

export function countMissing(scores: Scores): number {
  let missing = 0;
  for (const worlds of scores)
    for (const { a, b } of worlds) for (const score of [...a, ...b]) missing += +(score === null);
  return missing;
}

/** One subject's mean, in which every case weighs the same. `null` if it has no score. */
export function meanOf(scores: Scores, side: "a" | "b"): number | null {
  const means = scores.flatMap((worlds) => {
    const known = worlds.flatMap((world) => world[side]).filter((score) => score !== null);
    return known.length > 0 ? mean(known) : [];
  });
  return means.length > 0 ? mean(means) : null;
}

/** A case's worlds as one. */
export function pooled(worlds: readonly World[]): Omit<World, "seed"> {
  return { a: worlds.flatMap(({ a }) => a), b: worlds.flatMap(({ b }) => b) };
}

export function gapIn({ a, b }: Omit<World, "seed">): number {
  // The library's compensated sum turns an infinite score into NaN.
  const [ofA, ofB] = [a, b].map((all) => all.reduce((sum, score) => sum + score, 0) / all.length) as [number, number];
  // Equal scores that were added in another order may differ in their last digits.
  return Math.abs(ofA - ofB) < 1e-12 * Math.abs(ofA) ? 0 : ofA - ofB;
}
