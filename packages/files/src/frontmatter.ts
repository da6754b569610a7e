const FENCES = {
  /** Claude Code ends the frontmatter at the first `---`, even in the middle of a line. */
  "claude-code": { opening: /^\ufeff?---\s*\n/, closing: /---/ },
  /** As editors of notes take it: it ends at a whole line. */
  note: { opening: /^\s*---[ \t]*\n/, closing: /^(?:---|\.\.\.)[ \t]*$/m },
};
const FIELD = /^["']?(\w+)["']?[^\S\n]*:(.*)$/gm;

/** A Markdown file's frontmatter and what follows it. */
export interface SplitText {
  /** The text between the fences, or all the rest if the second is missing. */
  source: string;
  /** The offset of `source`. */
  start: number;
  /** Absent if the frontmatter is never closed. */
  body?: string;
}

/** Nothing, if the text does not open with frontmatter. */
export function splitFrontmatter(text: string, reader: "claude-code" | "note"): SplitText | undefined {
  const { opening, closing } = FENCES[reader];
  const start = opening.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  const rest = text.slice(start);
  const fence = closing.exec(rest);
  if (!fence) return { source: rest, start };
  return { source: rest.slice(0, fence.index), start, body: rest.slice(fence.index + fence[0].length) };
}

/** The unindented `key: value` lines, without comments or quotes. It needs no YAML parser, and no valid YAML. */
export function fieldsByLine(source: string): [key: string, value: string][] {
  return Array.from(source.matchAll(FIELD), ([, key = "", written = ""]) => [
    key,
    written
      .replace(/\s#.*/, "")
      .trim()
      .replace(/^(["'])(.*)\1$/, "$2"),
  ]);
}
