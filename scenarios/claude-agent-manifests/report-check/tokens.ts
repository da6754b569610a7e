import { withPlainBreaks } from "are-sim/files";
import { UNSPACED } from "../text.ts";

export interface Token {
  /** In lower case. */
  key: string;
  start: number;
  end: number;
}

/**
 * A word takes in what joins it to the next, so `senior-code-reviewer`, `loom-4.2` and `c++` are one token each, while
 * the underscores of `_name_` and the ending of `name.md` are not part of it. Any other character is a token.
 */
function tokenPattern(letter: string, flags: string): RegExp {
  const joint = `-|_+|\\.(?!(?:md|MD|markdown|mdx|txt)(?![A-Za-z\\d]))`;
  return new RegExp(`${letter}+(?:(?:${joint})${letter}+|(?:\\+\\+|#)${letter}*){0,500}|[^]`, flags);
}

const ASCII_TOKEN = tokenPattern("[A-Za-z\\d]", "g");
/** Made on demand, since Unicode classes take milliseconds to compile. */
let anyToken: RegExp | undefined;
const MAY_HOLD_OTHER_LETTERS = /[^ -~\u2010-\u2027\u2190-\u2bff]/;
const UNSPACED_LETTER = new RegExp(`^[${UNSPACED}]$`, "u");

/** One line, as a reader of the rendered Markdown sees it. Names and reports go through the same steps. */
export function plainLine(line: string): string {
  return withPlainBreaks(line)
    .normalize()
    .replace(/\\([!-/:-@[-`{-~])/g, "$1")
    .replaceAll("&amp;", "&");
}

export function tokenize(line: string): Token[] {
  let pattern = ASCII_TOKEN;
  if (MAY_HOLD_OTHER_LETTERS.test(line)) {
    anyToken ??= tokenPattern(`(?:(?![${UNSPACED}\\ufe0f])[\\p{L}\\p{M}\\p{N}])`, "gu");
    pattern = anyToken;
  }
  let end = 0;
  return (line.match(pattern) ?? []).map((text) => {
    end += text.length;
    return { key: text.toLowerCase(), start: end - text.length, end };
  });
}

/** Whether a hyphen or underscore ties a token to a longer word. Only scripts without spaces leave that open. */
export function isTied(tokens: readonly Token[], at: number, direction: 1 | -1): boolean {
  const [own = "", joint, beyond = ""] = [0, 1, 2].map((step) => tokens[at + step * direction]?.key);
  const isWord = (key: string): boolean => key.length > 1 || /[a-z\d]/.test(key) || UNSPACED_LETTER.test(key);
  return (joint === "-" || joint === "_") && isWord(own) && isWord(beyond);
}
