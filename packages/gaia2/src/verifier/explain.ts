import { show } from "./call-pair.ts";
import { closestPairs, findPossible } from "./closest.ts";
import type { CallComparison } from "./comparison.ts";
import { findMatching, type Matching } from "./matching.ts";
import type { Step } from "./oracle-graph.ts";
import type { Write } from "./writes.ts";

const EXTRA_MESSAGES = 1;

const describe = ({ id, kind, args }: Write): string => `"${id}" (${kind} ${show(args)})`;

/** Why the number of writes alone fails the run, if it does. A missing write is left to `explainMismatch`. */
export function explainCounts(comparison: CallComparison): string | undefined {
  const { steps, writes } = comparison;
  const unclaimed = new Map<string, number>();
  const slot = ({ kind, turn, endsTurn }: Step | Write): string => (endsTurn ? "message" : `${turn} ${kind}`);
  for (const step of steps) if (step.type === "AGENT") unclaimed.set(slot(step), (unclaimed.get(slot(step)) ?? 0) + 1);
  const planned = new Map(unclaimed);
  const own = writes.filter(({ type }) => type === "AGENT");
  for (const write of own) unclaimed.set(slot(write), (unclaimed.get(slot(write)) ?? 0) - 1);
  const surplus = own.findLast((write) => (unclaimed.get(slot(write)) ?? 0) < (write.endsTurn ? -EXTRA_MESSAGES : 0));
  if (!surplus) return undefined;

  const alike = own.filter((write) => slot(write) === slot(surplus));
  const counts = `the agent made ${alike.length} and the oracle ${planned.get(slot(surplus)) ?? 0}`;
  if (surplus.endsTurn) return `too many messages to the user: ${counts}, and ${EXTRA_MESSAGES} more is allowed`;
  const matching = findPossible(comparison);
  if (!matching) return `${explainMismatch(comparison)}. Also, of ${surplus.kind} in turn ${surplus.turn} ${counts}`;
  const matched = new Set(matching.map((position) => writes[position]));
  const extra = alike.find((write) => !matched.has(write)) ?? surplus;
  return `the write ${describe(extra)} is not the oracle's: of such calls in turn ${extra.turn} ${counts}`;
}

/** Names the step that the closest pairs leave over, or an earlier one that cannot be matched, and its closest call. */
export function explainMismatch(comparison: CallComparison): string {
  const { steps, writes } = comparison;
  const problemOf = comparison.problems("possible");
  const { matching: preferred, unmatched } = closestPairs(comparison);
  let matching: Matching = [];
  for (let tooMany = (unmatched ?? steps.length - 1) + 1; tooMany - matching.length > 1; ) {
    const count = Math.floor((matching.length + tooMany) / 2);
    const found = findMatching(problemOf(count), preferred);
    if (found) matching = found;
    else tooMany = count;
  }
  const item = matching.length;
  const step = steps[item] as Step;
  const rules = comparison.rules(item, "possible").filter(({ items }) => items.every((other) => other <= item));
  const holders = new Map(item === unmatched ? steps.map((holder, at) => [preferred[at], holder]) : []);
  for (const [at, position] of matching.entries()) holders.set(position, steps[at] as Step);
  const trial = [...matching];
  const attempts = comparison.pairs.attempts(step).map((position) => {
    trial[item] = position;
    const faults = rules.flatMap((rule) => (rule.holds(trial) ? [] : rule.faults(trial)));
    const holder = holders.get(position);
    if (holder) faults.push(`it already stands for "${holder.id}"`);
    const distance = faults.length + (holder ? 1 : 0) - comparison.likeness(item, position) / 2;
    return { write: writes[position] as Write, faults, distance };
  });
  const [closest] = attempts.sort((a, b) => a.distance - b.distance);
  const faults = closest?.faults.join("; ") || "an earlier call does not use its result";
  if (step.type !== "AGENT")
    return `the event "${step.id}" (${step.kind}) ${closest ? `is out of place: ${faults}` : "failed or never happened"}`;
  const args = typeof step.args === "function" ? "" : ` ${show(step.args ?? {})}`;
  const missing = `nothing matches the oracle's call "${step.id}" (${step.kind}${args})`;
  if (!closest) return `${missing}: the agent made no such write`;
  return `${missing}. The closest is "${closest.write.id}", but ${faults}`;
}
