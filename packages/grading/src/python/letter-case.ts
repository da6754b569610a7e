const LAST_CASED = 0x1e943;

let families: Map<number, number[]> | undefined;

/**
 * The code points that `re.IGNORECASE` takes for one from `first` to `last`, outside that range. JavaScript's own flag
 * covers a whole pattern, cannot be kept to ASCII, and parts `i` from `İ` and `ı`.
 */
export function otherCases(first: number, last: number, isAscii: boolean): number[] {
  families ??= findFamilies();
  const cased = first === last ? [first] : [...families.keys()].filter((code) => first <= code && code <= last);
  const others = cased.flatMap((code) =>
    (families?.get(code) ?? []).filter((other) => !isAscii || Math.max(code, other) < 0x80),
  );
  return [...new Set(others)].filter((code) => code < first || last < code);
}

/** To Python, two letters are alike if their lower cases have the same upper case. */
function findFamilies(): Map<number, number[]> {
  const byUpperCase = new Map<string, number[]>();
  const byCode = new Map<number, number[]>();
  for (let code = 0; code <= LAST_CASED; code++) {
    const letter = String.fromCodePoint(code);
    if (!/\p{Changes_When_Casemapped}/u.test(letter)) continue;
    const [lower = letter] = letter.toLowerCase();
    const family = byUpperCase.get(lower.toUpperCase()) ?? [];
    family.push(code);
    byUpperCase.set(lower.toUpperCase(), family);
    byCode.set(code, family);
  }
  return byCode;
}
