import type { CallComparison } from "./comparison.ts";
import { findMatching, type Matching } from "./matching.ts";
import { pairOff, testCounter } from "./pair-off.ts";

interface Closest {
  /** It has gaps if an item is unmatched. */
  matching: Matching;
  /** An item that is left over whatever the order and the times, so that the run fails. */
  unmatched: number | undefined;
}

/** A matching that nothing rules out so far, with the closest pairs that the order and the times allow. */
export function findPossible(comparison: CallComparison): Matching | undefined {
  const { matching, unmatched } = closestPairs(comparison);
  return unmatched === undefined ? findMatching(comparison.problems("possible")(), matching) : undefined;
}

/** Pairs calls by their arguments alone: equal calls first, then others that need no judge, then the most alike. */
export function closestPairs(comparison: CallComparison): Closest {
  const { steps, pairs } = comparison;
  const matching: number[] = [];
  const taken = new Set<number>();
  const takePlain = (item: number): void => {
    const position = pairs.pool(item, { needsNoJudge: true }).find((position) => {
      const pair = taken.has(position) ? undefined : pairs.of(item, position, []);
      return pair && !pair.differs && !pair.isOpen;
    });
    if (position === undefined) return;
    matching[item] = position;
    taken.add(position);
  };
  const items = [...steps.keys()];
  for (const item of items) if (pairs.keepsItsEqual(item)) takePlain(item);
  const settled = new Set(taken);
  for (const item of items) if (pairs.standsAlone(item) && matching[item] === undefined) takePlain(item);

  const isPossible = (item: number, position: number): boolean =>
    !settled.has(position) && (!pairs.standsAlone(item) || pairs.of(item, position, []).isPossible);
  const ranked: number[][] = [];
  const candidatesOf = (item: number): number[] => {
    ranked[item] ??= comparison.likeliestFirst(
      item,
      pairs.pool(item, { needsNoJudge: false }).filter((position) => isPossible(item, position)),
    );
    return ranked[item];
  };
  const rest = items
    .filter((item) => matching[item] === undefined)
    .map((item) => {
      const best = candidatesOf(item).find((position) => !taken.has(position));
      return { item, likeness: best === undefined ? -1 : comparison.likeness(item, best) };
    })
    .sort((a, b) => b.likeness - a.likeness)
    .map(({ item }) => item);
  return { matching, unmatched: pairOff(matching, rest, candidatesOf, testCounter()) };
}
