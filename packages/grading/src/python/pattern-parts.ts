import { PatternError } from "./pattern-atoms.ts";

/** A piece of a pattern in JavaScript's syntax, with what is known of its matches. */
export interface Part {
  source: string;
  /** The fewest and the most characters that it can match. */
  min: number;
  max: number;
  /** It may try an empty match before a longer one. After that, Python and JavaScript go on differently. */
  triesEmptyFirst: boolean;
}

export const REPEAT = String.raw`(?:[*+?]|\{(?:\d+(?:,\d*)?|,\d*)\})[?+]?`;
const MAX_COUNT = 2 ** 31 - 2;

export function fixed(source: string, width: number): Part {
  return { source, min: width, max: width, triesEmptyFirst: false };
}

export function sequence(parts: readonly Part[]): Part {
  const min = parts.reduce((sum, part) => sum + part.min, 0);
  return {
    source: parts.map(({ source }) => source).join(""),
    min,
    max: parts.reduce((sum, part) => sum + part.max, 0),
    triesEmptyFirst: min === 0 && parts.some((part) => part.triesEmptyFirst),
  };
}

export function choice(branches: readonly Part[]): Part {
  return {
    source: branches.map(({ source }) => source).join("|"),
    min: Math.min(...branches.map(({ min }) => min)),
    max: Math.max(...branches.map(({ max }) => max)),
    triesEmptyFirst: branches.some(
      (branch, index) =>
        branch.triesEmptyFirst || (branch.min === 0 && branches.slice(index + 1).some(({ max }) => max > 0)),
    ),
  };
}

/** `token` is a quantifier, such as `+` or `{2,}?`. */
export function repeated(part: Part, token: string): Part {
  if (/.\+$/.test(token)) throw new PatternError(`a possessive quantifier, ${token}, is not supported`);
  const isLazy = /.\?$/.test(token);
  const bounds = { "*": "0,", "+": "1,", "?": "0,1" }[token[0] as string] ?? token.replace(/[{}?]/g, "");
  const [from = "", to = from] = bounds.split(",");
  const [least, most] = [Number(from), to === "" ? Number.POSITIVE_INFINITY : Number(to)];
  if (Math.max(least, Number(to)) > MAX_COUNT) throw new PatternError(`the count in ${token} is too large`);
  if (least > most) throw new PatternError(`the counts in ${token} are out of order`);
  const min = part.min * least;
  return {
    source: `(?:${part.source}){${least},${to}}${isLazy ? "?" : ""}`,
    min,
    max: part.max && most && part.max * most,
    triesEmptyFirst: part.triesEmptyFirst || (min === 0 && isLazy),
  };
}
