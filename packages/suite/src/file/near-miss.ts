import { closest, distance } from "fastest-levenshtein";

/** The known name that `given` is probably a slip for. */
export function nearMiss(given: string, known: readonly string[]): string | undefined {
  const plain = given
    .replace(/(?<=[a-z])(?=[A-Z])/g, "_")
    .replaceAll("-", "_")
    .toLowerCase()
    .slice(0, 100);
  const best = known.length > 0 ? closest(plain, known) : undefined;
  return best !== undefined && distance(plain, best) <= (best.length < 5 ? 1 : 2) ? best : undefined;
}

/** What follows "unknown …" in a message. */
export function suggestion(given: string, known: readonly string[]): string {
  const near = known.find((name) => distance(given.slice(0, 100), name) <= 2) ?? nearMiss(given, known);
  return near === undefined ? `; there are ${known.join(", ")}` : `; did you mean ${near}?`;
}
