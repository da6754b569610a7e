import { PatternError } from "./pattern-atoms.ts";
import { PatternReader } from "./pattern-reader.ts";
import { UNICODE_WORD } from "./word-set.ts";

export interface PatternOptions {
  ignoreCase?: boolean;
  multiline?: boolean;
  /** Its matches will be counted, so it matters where each one ends. */
  isCounted?: boolean;
  /** From `wordSetFor`, given all that the pattern will search. */
  wordSet?: string;
}

/** V8 also looks for an empty match between the halves of a surrogate pair, where no character precedes. */
const BETWEEN_CHARACTERS = "(?<=^|[^])";

/** Compiles a pattern to mean what it means to Python's `re`, or throws a PatternError that names the construct. */
export function compilePython(
  pattern: string,
  { ignoreCase = false, multiline = false, isCounted = false, wordSet = UNICODE_WORD }: PatternOptions = {},
): RegExp {
  const mode = { ascii: false, dotAll: false, verbose: false, ignoreCase, multiline, wordSet };
  const { whole, references, limitsCase, repeatsEmptyFirst } = new PatternReader(pattern, mode);
  if ((repeatsEmptyFirst && (isCounted || references.length > 0)) || (isCounted && whole.triesEmptyFirst))
    throw new PatternError(
      "trying an empty match first, as a*? and (|a) do, is not supported where matches are counted or referred back to",
    );
  // Letters are written out in each case. Only a backreference needs the flag, which covers the whole pattern.
  const needsFlag = references.includes(true);
  if (needsFlag && limitsCase)
    throw new PatternError("a backreference that ignores case is not supported with (?a) or a case-sensitive part");
  const source = whole.min === 0 ? `${BETWEEN_CHARACTERS}(?:${whole.source})` : whole.source;
  return new RegExp(source, needsFlag ? "giu" : "gu");
}
