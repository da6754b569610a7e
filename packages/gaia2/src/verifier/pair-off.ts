/** Matching under constraints is NP-hard, so some limit is needed. */
const MAX_TESTS = 100_000_000;

export class SearchTooLong extends Error {
  override message = "the verifier gave up: there are too many ways to pair the agent's calls with the oracle's";
}

/** What it gives counts one test, and throws past the limit. */
export function testCounter(): () => void {
  let tests = 0;
  return () => {
    if (++tests > MAX_TESTS) throw new SearchTooLong();
  };
}

/** Fills the gaps of `matching` by augmenting paths, and gives the first of `items` for which no position is left. */
export function pairOff(
  matching: number[],
  items: Iterable<number>,
  candidatesOf: (item: number) => readonly number[],
  spend: () => void,
): number | undefined {
  const holders = new Map<number, number>();
  matching.forEach((position, item) => void holders.set(position, item));
  const place = (item: number, tried: Set<number>): boolean => {
    const positions = candidatesOf(item);
    const position =
      positions.find((position) => !holders.has(position)) ??
      positions.find((position) => {
        spend();
        return !tried.has(position) && place(holders.get(position) as number, tried.add(position));
      });
    if (position === undefined) return false;
    holders.set(position, item);
    matching[item] = position;
    return true;
  };
  for (const item of items) if (matching[item] === undefined && !place(item, new Set())) return item;
  return undefined;
}
