import type { Manifest } from "../fleet/manifest.ts";
import { clip } from "../text.ts";
import { linesOf, type TextLine } from "./lines.ts";

const NEGATION = /\b(?:never|not?|cannot|without|avoid)\b|n['’]t\b/i;
/** Bounds the work on one line, however long it is. */
const REACH = 300;

/** A place in a manifest's text where a cue was found. */
export interface Passage {
  line: number;
  /** The sentence around the cue, in three parts. */
  before: string;
  cue: string;
  after: string;
  /** It lies in a code fence, where it is more likely a sample than an instruction. */
  isFenced: boolean;
}

/** Finds a cheap cue first, so that costlier patterns run on a few sentences and not on every body. */
export function* passagesAround({ file: { text } }: Manifest, cues: RegExp): Generator<Passage> {
  let line = 1;
  let lineStart = 0;
  let lineEnd = text.indexOf("\n");
  let isFenced = false;
  for (const { 0: cue, index } of text.matchAll(cues)) {
    for (; lineEnd !== -1 && lineEnd < index; lineEnd = text.indexOf("\n", lineStart)) {
      if (text.slice(lineStart, lineEnd).trimStart().startsWith("```")) isFenced = !isFenced;
      lineStart = lineEnd + 1;
      line++;
    }
    const reached = text.slice(Math.max(lineStart, index - REACH), index);
    // Half of a key could no longer be told, and would be quoted.
    const start = index - REACH > lineStart ? reached.replace(/^\S+/, "") : reached;
    const rest = text.slice(index + cue.length, index + cue.length + REACH);
    const before = start.split(/[.!?] |。/).at(-1) ?? "";
    const [after = ""] = rest.split(/(?<=[.!?]) |[。\r\n]/, 1);
    yield { line, before, cue, after, isFenced };
  }
}

export function quote({ before, cue, after }: Passage): string {
  const sentence = (before + cue + after).replace(/^[^\w\u00c0-\uffff]*(?:description:)?|\*\*|`/g, "");
  return `"${clip(sentence, 110)}"`;
}

export function isDenied(text: string): boolean {
  return NEGATION.test(text);
}

export function bodyOf({ file, frontmatter }: Manifest): string {
  return file.text.slice(frontmatter.end);
}

export function promptLinesOf({ file, frontmatter }: Manifest): TextLine[] {
  return linesOf(file.text).filter(({ start }) => start >= frontmatter.end);
}
