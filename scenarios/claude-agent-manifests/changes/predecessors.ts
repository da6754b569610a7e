import { groupBy } from "../group-by.ts";
import type { Holder } from "../policy/stored.ts";
import { AGENT } from "./holders.ts";

/** What each agent, skill or command is held against: the same file, or else one that had its name or its text. */
export function predecessors(before: readonly Holder[], after: readonly Holder[]): Map<Holder, Holder> {
  const pairs = new Map<Holder, Holder>();
  const taken = new Set<Holder>();
  const pairBy = (keyOf: (holder: Holder) => string | undefined, earlier: readonly Holder[], later = after): void => {
    const waiting = groupBy(
      earlier.filter((holder) => !taken.has(holder) && keyOf(holder) !== undefined),
      keyOf,
    );
    for (const holder of later) {
      const was = pairs.has(holder) ? undefined : waiting.get(keyOf(holder))?.shift();
      if (!was) continue;
      pairs.set(holder, was);
      taken.add(was);
    }
  };
  const [skillsThen, skillsNow] = [before, after].map((holders) =>
    holders.filter(({ id, grants }) => grants && !id.startsWith(AGENT)),
  ) as [Holder[], Holder[]];

  // A skill that shadows another takes over its name, though that one's file is still there.
  pairBy(({ path }) => path, skillsThen, skillsNow);
  pairBy(({ id }) => id, skillsThen, skillsNow);
  pairBy(({ path }) => path, before);
  pairBy(({ id }) => id, before);
  pairBy(({ marks }) => marks?.join() || undefined, before);
  pairBy(({ marks }) => marks?.at(0), before);
  pairBy(({ marks }) => marks?.at(-1), before);
  return pairs;
}
