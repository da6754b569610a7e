/** How much that is shared may stand before a difference. */
const LEAD = 24;

/** A preview from just before it parts from the other, since a cell has room for only the start of each. */
export function fromDifference(own: string, other: string): string {
  const shared = [...own];
  const theirs = [...other];
  const parting = shared.findIndex((character, at) => character !== theirs[at]);
  shared.length = parting < 0 ? shared.length : parting;
  if (shared.length <= LEAD) return own;
  const lead = shared
    .slice(-LEAD)
    .join("")
    .replace(/^.*,(?=")/s, "");
  return `…${lead}${own.slice(shared.join("").length)}`;
}
