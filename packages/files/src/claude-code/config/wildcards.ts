/** Whether a pattern, in which `*` is any run of characters, matches all of a text. */
export function matchesWildcards(pattern: string, text: string): boolean {
  return matchesRun(pattern, text, "*", (wanted, found) => wanted === found);
}

/** The same for any sequence. It goes back only to the last wildcard, so no pattern takes exponential time. */
export function matchesRun(
  pattern: ArrayLike<string>,
  items: ArrayLike<string>,
  wildcard: string,
  fits: (wanted: string, found: string) => boolean,
): boolean {
  let next = 0;
  let retry: { next: number; item: number } | undefined;
  for (let item = 0; item < items.length; ) {
    const wanted = pattern[next];
    if (wanted === wildcard) retry = { next: ++next, item };
    else if (wanted !== undefined && fits(wanted, items[item] as string)) [next, item] = [next + 1, item + 1];
    else if (retry) [next, item] = [retry.next, ++retry.item];
    else return false;
  }
  while (pattern[next] === wildcard) next++;
  return next === pattern.length;
}
