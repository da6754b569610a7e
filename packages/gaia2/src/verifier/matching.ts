import { groupBy } from "@are-sim/core";
import { pairOff, testCounter } from "./pair-off.ts";

/** For each item, the position in the log that it is matched with. */
export type Matching = readonly number[];

/** A rule on the matches of a few items. */
export interface Constraint {
  items: readonly number[];
  /** Reads only the matches of `items`. */
  holds(matching: Matching): boolean;
  /** Of a rule on two items: the one position of the other's that suits `item` if any does. */
  bestFor?(item: number, positions: readonly number[]): number;
}

/** The positions that one item may take. Listing them is costly where many calls are alike, so it is done on demand. */
export interface Choices {
  /** Holds them all, and maybe more. Items may share one. */
  pool: readonly number[];
  fits(position: number): boolean;
  /** The likeliest first. */
  all(): readonly number[];
  /** The first of `all` that is free. */
  likeliest(isFree: (position: number) => boolean): number | undefined;
}

export interface Problem {
  /** By item. */
  choices: readonly Choices[];
  constraints: readonly Constraint[];
  /** Constraints that some solution meets if there is any. They shorten a search, at the cost of the likeliest pairs. */
  shortcuts(candidates: Candidates): readonly Constraint[];
}

type Candidates = (readonly number[])[];

const BRANCHES_FOR_LIKELIEST = 100;

export function comesBefore(first: number, second: number): Constraint {
  return {
    items: [first, second],
    holds: (matching) => (matching[first] as number) < (matching[second] as number),
    bestFor: (item, positions) => positions.reduce((a, b) => (item === first ? Math.max(a, b) : Math.min(a, b))),
  };
}

/**
 * Gives each item a position of its own so that all constraints hold, if that can be done. It pairs them with no regard
 * to the constraints, and branches only where that breaks one, so calls that are merely alike cost no search.
 * The pairs of `preferred`, which may have gaps, are tried first.
 */
export function findMatching(
  { choices, constraints, shortcuts }: Problem,
  preferred: Matching = [],
): Matching | undefined {
  if ([...groupBy(choices, ({ pool }) => pool)].some(([pool, takers]) => takers.length > pool.length)) return undefined;
  const start = keptOf(preferred, (item, position) => choices[item]?.fits(position));
  const likeliest = takeLikeliest(choices, start);
  if (likeliest && constraints.every((constraint) => constraint.holds(likeliest))) return likeliest;
  const candidates = choices.map(({ all }) => all());
  const any = search(candidates, [...constraints, ...shortcuts(candidates)]);
  return any && (search(candidates, constraints, start, BRANCHES_FOR_LIKELIEST) ?? any);
}

function keptOf(matching: Matching, isKept: (item: number, position: number) => boolean | undefined): number[] {
  const kept: number[] = [];
  matching.forEach((position, item) => {
    if (isKept(item, position)) kept[item] = position;
  });
  return kept;
}

/** If this meets the constraints, it is also what a search would find. */
function takeLikeliest(choices: readonly Choices[], start: Matching): Matching | undefined {
  const matching: number[] = [];
  const taken = new Set(start);
  for (const { likeliest } of choices) {
    const position = start[matching.length] ?? likeliest((other) => !taken.has(other));
    if (position === undefined) return undefined;
    taken.add(position);
    matching.push(position);
  }
  return matching;
}

function search(
  initial: Candidates,
  constraints: readonly Constraint[],
  start: Matching = [],
  maxBranches = Number.POSITIVE_INFINITY,
): Matching | undefined {
  const constraintsOn = initial.map((): Constraint[] => []);
  for (const constraint of constraints) for (const item of constraint.items) constraintsOn[item]?.push(constraint);
  const trial: number[] = [];
  const spend = testCounter();

  const canHold = (constraint: Constraint, open: readonly number[], candidates: Candidates): boolean => {
    const [item] = open;
    spend();
    if (item === undefined) return constraint.holds(trial);
    const rest = open.slice(1);
    return (candidates[item] ?? []).some((position) => {
      trial[item] = position;
      return canHold(constraint, rest, candidates);
    });
  };

  /** Drops the positions that no choice for the other items supports. False if an item is left with none. */
  const narrow = (constraint: Constraint, candidates: Candidates, pending: Set<Constraint>): boolean => {
    const undecided = constraint.items.filter((item) => candidates[item]?.length !== 1);
    if (undecided.length > 2) return true;
    if (undecided.some((item) => candidates[item]?.length === 0)) return false;
    for (const item of constraint.items) trial[item] = candidates[item]?.[0] as number;
    if (undecided.length === 0) return constraint.holds(trial);
    for (const item of undecided) {
      const others = undecided.filter((other) => other !== item);
      const other = constraint.bestFor && others.pop();
      if (other !== undefined) trial[other] = constraint.bestFor?.(item, candidates[other] ?? []) as number;
      const before = candidates[item] ?? [];
      const kept = before.filter((position) => {
        trial[item] = position;
        return canHold(constraint, others, candidates);
      });
      if (kept.length === 0) return false;
      if (kept.length === before.length) continue;
      candidates[item] = kept;
      for (const affected of constraintsOn[item] ?? []) pending.add(affected);
    }
    return true;
  };

  /** To and fro, since a sweep carries a change along a whole chain only in its own direction. */
  const prune = (candidates: Candidates, pending: Set<Constraint>): boolean => {
    for (let sweep = constraints; pending.size > 0; sweep = sweep.toReversed())
      for (const constraint of sweep)
        if (pending.delete(constraint) && !narrow(constraint, candidates, pending)) return false;
    return true;
  };

  const branches = [{ candidates: [...initial], changed: constraints }];
  for (let left = maxBranches, branch = branches.pop(); branch && left > 0; left--, branch = branches.pop()) {
    const { candidates, changed } = branch;
    if (!prune(candidates, new Set(changed))) continue;
    const matching = keptOf(start, (item, position) => candidates[item]?.includes(position));
    if (pairOff(matching, candidates.keys(), (item) => candidates[item] ?? [], spend) !== undefined) continue;
    const broken = constraints.find((constraint) => !constraint.holds(matching));
    if (!broken) return matching;
    // Pruning has tested every constraint whose items are all decided.
    const item = broken.items.find((item) => candidates[item]?.length !== 1) as number;
    const position = matching[item] as number;
    const others = candidates[item]?.filter((other) => other !== position) ?? [];
    for (const choice of [others, [position]])
      branches.push({ candidates: candidates.with(item, choice), changed: constraintsOn[item] ?? [] });
  }
  return undefined;
}
