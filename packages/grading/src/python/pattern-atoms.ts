/** A pattern that cannot be given Python's meaning. The message names the construct. */
export class PatternError extends Error {}

export interface Mode {
  ascii: boolean;
  dotAll: boolean;
  ignoreCase: boolean;
  multiline: boolean;
  verbose: boolean;
}

const UNICODE_SETS = {
  w: "\\p{L}\\p{N}_",
  d: "\\p{Nd}",
  s: "\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000",
};
const ASCII_SETS = { w: "A-Za-z0-9_", d: "0-9", s: "\\t-\\r " };
const CONTROL_LETTERS: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

export const ESCAPE = String.raw`\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|0[0-7]{0,2}|[1-3][0-7]{2}|[1-9]\d?|[^])`;
const CLASS_ITEM = new RegExp(`(${ESCAPE}|[^])(?:-(${ESCAPE}|[^]))?`, "gu");

export function literal(character: string): string {
  return /\w/.test(character) ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** The inside of a class for `\w`, `\d` or `\s`, in either case. */
export function namedSet(token: string, { ascii }: Mode): { members: string; isNegated: boolean } | undefined {
  if (!/^\\[wds]$/i.test(token)) return undefined;
  const letter = token.slice(1).toLowerCase() as keyof typeof ASCII_SETS;
  return { members: (ascii ? ASCII_SETS : UNICODE_SETS)[letter], isNegated: token[1] !== letter };
}

/** The one character that a token stands for. */
export function characterOf(token: string): string {
  if (token[0] !== "\\" || token.length === 1) return token;
  const rest = token.slice(1);
  if (/^[xuU]./.test(rest)) return String.fromCodePoint(Number.parseInt(rest.slice(1), 16));
  if (/^[0-7]+$/.test(rest)) return String.fromCodePoint(Number.parseInt(rest, 8));
  if (rest === "N") throw new PatternError("a character by name, \\N{…}, is not supported; write the character itself");
  if (/^[a-z\d]/i.test(rest) && !CONTROL_LETTERS[rest]) throw new PatternError(`bad escape ${token}`);
  return CONTROL_LETTERS[rest] ?? rest;
}

/** `token` is a whole `[…]`. JavaScript cannot put a negated Unicode set inside a class, so those become alternatives. */
export function characterClass(token: string, mode: Mode): string {
  const isNegated = token.startsWith("[^");
  let members = "";
  const negatedSets: string[] = [];
  for (const [item, first = "", last] of token.slice(isNegated ? 2 : 1, -1).matchAll(CLASS_ITEM)) {
    const set = namedSet(first, mode);
    if (last !== undefined) {
      const ends = set || namedSet(last, mode) ? [] : [first, last].map(characterOf);
      if (!((ends[0]?.codePointAt(0) ?? 1) <= (ends[1]?.codePointAt(0) ?? 0)))
        throw new PatternError(`bad character range ${item}`);
      members += ends.map(literal).join("-");
    } else if (set?.isNegated) negatedSets.push(`[^${set.members}]`);
    else members += set?.members ?? literal(characterOf(first));
  }
  if (negatedSets.length === 0) return `[${isNegated ? "^" : ""}${members}]`;
  const any = [`[${members}]`, ...negatedSets].join("|");
  // A lookahead, so that sets which overlap cannot multiply the ways to backtrack.
  return `(?:(?${isNegated ? "!" : "="}${any})[^])`;
}
