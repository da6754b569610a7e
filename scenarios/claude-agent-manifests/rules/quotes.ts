/** The lines that a quote takes up, counted from 1. */
export interface Span {
  line: number;
  lastLine: number;
}

/** Fewer characters could be found in any file. */
const MIN_LENGTH = 4;

/** Without what a faithful copy may still change: white space, quotation marks, emphasis, escapes and kinds of dash. */
function gistOf(text: string): string {
  return text
    .normalize()
    .replace(/\\n|[\s\u2060"'`*\\\u2018-\u201f]/g, "")
    .replace(/[\u2010-\u2015]/g, "-");
}

/** Where a text first holds a quote. An ellipsis in the quote may stand for words that were left out. */
export function findQuote(text: string, quote: string): Span | undefined {
  const lines = text.split("\n").map(gistOf);
  const whole = lines.join("");
  const lineAt = (offset: number): number => {
    let [line, left] = [0, offset];
    while (left >= 0) left -= (lines[line++] as string).length;
    return line;
  };
  for (const pieces of [
    [gistOf(quote)],
    quote
      .split(/\[?(?:\.{3}|…)\]?/)
      .map(gistOf)
      .filter(Boolean),
  ]) {
    if (!pieces.some(({ length }) => length >= MIN_LENGTH)) continue;
    const start = whole.indexOf(pieces[0] as string);
    const end = pieces.reduce((from, piece) => {
      const at = from < 0 ? -1 : whole.indexOf(piece, from);
      return at < 0 ? -1 : at + piece.length;
    }, start);
    if (end >= 0) return { line: lineAt(start), lastLine: lineAt(end - 1) };
  }
  return undefined;
}
