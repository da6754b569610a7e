import { claudeCode } from "are-sim/files";

export interface TextLine {
  /** Counted from 1. */
  number: number;
  /** Without its line end. */
  text: string;
  start: number;
  /** Where the next line starts. */
  next: number;
  /** What follows the opening marks of the code fence that it is part of, such as `bash`. */
  fence?: string;
}

/** The lines of a Markdown text, or the first so many. */
export function linesOf(source: string, limit?: number): TextLine[] {
  const fences = claudeCode.fencesIn(source).reverse();
  let next = 0;
  return source.split("\n", limit).map((raw, index) => {
    const start = next;
    next += raw.length + 1;
    if ((fences.at(-1)?.end ?? start) < start) fences.pop();
    const coming = fences.at(-1);
    const fence = coming && coming.start <= start ? coming.info : undefined;
    return { number: index + 1, text: raw.endsWith("\r") ? raw.slice(0, -1) : raw, start, next, fence };
  });
}
