import { otherCases } from "./letter-case.ts";
import { ASCII_WORD } from "./word-set.ts";

/** A pattern that cannot be given Python's meaning. The message names the construct. */
export class PatternError extends Error {}

export interface Mode {
  ascii: boolean;
  dotAll: boolean;
  ignoreCase: boolean;
  multiline: boolean;
  verbose: boolean;
  /** The inside of a class for a Unicode `\w`. */
  wordSet: string;
}

const UNICODE_SETS = {
  d: "\\p{Nd}",
  s: "\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000",
};
const ASCII_SETS = { w: ASCII_WORD, d: "0-9", s: "\\t-\\r " };
const CONTROL_LETTERS: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** `octal` differs, since outside a class `\1` is a backreference. */
export function escapeWith(octal: string): string {
  return String.raw`\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|${octal}|[^])`;
}

const CLASS_ESCAPE = escapeWith("[0-7]{1,3}");
const CLASS_ITEM = new RegExp(`(${CLASS_ESCAPE}|[^])(?:-(${CLASS_ESCAPE}|[^]))?`, "gu");

/** The source for a token that matches a position, or `undefined` if it is no such token. */
export function anchor(token: string, mode: Mode): string | undefined {
  const word = `[${namedSet("\\w", mode)?.members}]`;
  return {
    // JavaScript would also end a line at \r and at the Unicode separators.
    "^": mode.multiline ? "(?<=^|\\n)" : "^",
    $: mode.multiline ? "(?=\\n|$)" : "(?=\\n?$)",
    "\\A": "^",
    "\\Z": "$",
    "\\b": `(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`,
    "\\B": `(?:(?<=${word})(?=${word})|(?<!${word})(?!${word})(?!^$))`,
  }[token];
}

/** The source for a token that matches one character. */
export function oneCharacter(token: string, mode: Mode): string {
  if (token === ".") return mode.dotAll ? "[^]" : "[^\\n]";
  if (token === "[") throw new PatternError("unterminated character set");
  if (token === "\\") throw new PatternError("bad escape at the end of the pattern");
  if (token.startsWith("[")) return characterClass(token, mode);
  const set = namedSet(token, mode);
  if (set) return `[${set.isNegated ? "^" : ""}${set.members}]`;
  const code = codeOf(token);
  return `[${range(code, code, mode)}]`;
}

/** The inside of a class for `\w`, `\d` or `\s`, in either case. */
function namedSet(token: string, { ascii, wordSet }: Mode): { members: string; isNegated: boolean } | undefined {
  if (!/^\\[wds]$/i.test(token)) return undefined;
  const letter = token.slice(1).toLowerCase() as keyof typeof ASCII_SETS;
  return { members: (ascii ? ASCII_SETS : { ...UNICODE_SETS, w: wordSet })[letter], isNegated: token[1] !== letter };
}

/** The inside of a class for these code points. */
function range(first: number, last: number, { ignoreCase, ascii }: Mode): string {
  const written = (code: number): string => `\\u{${code.toString(16)}}`;
  const others = ignoreCase ? otherCases(first, last, ascii) : [];
  return `${written(first)}-${written(last)}${others.map(written).join("")}`;
}

/** The one code point that a token stands for. */
function codeOf(token: string): number {
  if (token[0] !== "\\") return token.codePointAt(0) as number;
  const rest = token.slice(1);
  const isOctal = /^[0-7]+$/.test(rest);
  if (isOctal || /^[xuU]./.test(rest)) {
    const code = isOctal ? Number.parseInt(rest, 8) : Number.parseInt(rest.slice(1), 16);
    if (code > (isOctal ? 0o377 : 0x10ffff)) throw new PatternError(`bad escape ${token}: it is out of range`);
    return code;
  }
  if (rest === "N") throw new PatternError("a character by name, \\N{…}, is not supported; write the character itself");
  if (/^[a-z\d]/i.test(rest) && !CONTROL_LETTERS[rest]) throw new PatternError(`bad escape ${token}`);
  return (CONTROL_LETTERS[rest] ?? rest).codePointAt(0) as number;
}

/** `token` is a whole `[…]`. JavaScript cannot put a negated Unicode set inside a class, so those become alternatives. */
function characterClass(token: string, mode: Mode): string {
  const isNegated = token.startsWith("[^");
  let members = "";
  const negatedSets: string[] = [];
  for (const [item, first = "", last] of token.slice(isNegated ? 2 : 1, -1).matchAll(CLASS_ITEM)) {
    const set = namedSet(first, mode);
    if (last !== undefined && (set || namedSet(last, mode) || codeOf(first) > codeOf(last)))
      throw new PatternError(`bad character range ${item}`);
    if (set?.isNegated) negatedSets.push(`[^${set.members}]`);
    else members += set?.members ?? range(codeOf(first), codeOf(last ?? first), mode);
  }
  if (negatedSets.length === 0) return `[${isNegated ? "^" : ""}${members}]`;
  const any = [`[${members}]`, ...negatedSets].join("|");
  // A lookahead, so that sets which overlap cannot multiply the ways to backtrack.
  return `(?:(?${isNegated ? "!" : "="}${any})[^])`;
}
