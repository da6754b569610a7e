export interface TextLine {
  /** Counted from 1. */
  number: number;
  /** Without its line end. */
  text: string;
  start: number;
  /** Where the next line starts. */
  next: number;
  /** The language of the code fence that it lies in or marks, which may be empty. */
  fence?: string;
}

const FENCE = /^\s*(?:[-*] +|\d+\. +)?(`{3,}|~{3,}) *([^\s`]*)[^`]*$/;

/** The lines of a Markdown text, or the first so many. */
export function linesOf(source: string, limit?: number): TextLine[] {
  let start = 0;
  let open: { mark: string; language: string; depth: number } | undefined;
  return source.split("\n", limit).map((raw, index) => {
    const text = raw.endsWith("\r") ? raw.slice(0, -1) : raw;
    const [, mark, language = ""] = FENCE.exec(text) ?? [];
    const isFirst = mark && !open;
    if (isFirst) open = { mark, language: language.toLowerCase(), depth: 1 };
    const line = { number: index + 1, text, start, next: start + raw.length + 1, fence: open?.language };
    // People nest fences of one length in Markdown samples, and a model reads them as nested.
    if (open && !isFirst && mark?.startsWith(open.mark)) {
      open.depth += language ? 1 : -1;
      if (open.depth === 0) open = undefined;
    }
    start = line.next;
    return line;
  });
}
