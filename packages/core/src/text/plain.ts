/** All that some terminal, log reader or editor takes for the end of a line. */
const LINE_BREAK = /\r\n|[\r\v\f\u0085\u2028\u2029]/g;
/** Control characters, the marks that reorder text, and what UTF-8 or XML cannot hold. */
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Text from a user or a model, with nothing left that a terminal would obey. Its lines end in `\n`. */
export function printable(text: string): string {
  return text.replace(LINE_BREAK, "\n").replace(UNPRINTABLE, "\ufffd");
}

/** Printable text on one line, with single spaces between its words. */
export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

/** With plain hyphens and spaces for the no-break ones, which models write and no reader can tell apart. */
export function withPlainBreaks(text: string): string {
  return text
    .replace(/[\u2010\u2011]/g, "-")
    .replace(/[\u00a0\u2007\u202f]/g, " ")
    .replaceAll("\u2060", "");
}

/** The first `length` characters and an ellipsis, if there are more. No character is cut in two. */
export function clipped(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/\p{Cs}$/u, "")}…` : text;
}
