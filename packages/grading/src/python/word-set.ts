export const ASCII_WORD = "A-Za-z0-9_";
export const UNICODE_WORD = "\\p{L}\\p{N}_";

const SURROGATE = 0xd800;

/**
 * The inside of a class that is `\w` for the characters of this text. V8 takes milliseconds to compile each
 * `\p{L}` and cannot be stopped meanwhile, and a list of words may have hundreds of `\b`.
 */
export function wordSetFor(text: string): string {
  // A lone surrogate is no letter, and may have been escaped on its way into the text.
  const codes = new Set([SURROGATE]);
  for (const character of text.replace(/[ -~]+/g, "")) codes.add(character.codePointAt(0) as number);
  const runs: { first: number; last: number }[] = [];
  let run: (typeof runs)[number] | undefined;
  for (const code of [...codes].sort((a, b) => a - b)) {
    if (!/[\p{L}\p{N}]/u.test(String.fromCodePoint(code))) run = undefined;
    else if (run) run.last = code;
    else {
      run = { first: code, last: code };
      runs.push(run);
    }
  }
  return ASCII_WORD + runs.map(({ first, last }) => `\\u{${first.toString(16)}}-\\u{${last.toString(16)}}`).join("");
}
