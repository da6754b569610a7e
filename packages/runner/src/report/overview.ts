import { markdown } from "@are-sim/core/text";

/** A scenario's own summary of many episodes. All its text is plain. */
export interface Overview {
  title: string;
  /** The first row is the header. */
  table: string[][];
  lines: string[];
  /** The same figures, for programs. */
  data: object;
}

export function overviewBlocks({ title, table, lines }: Overview): string[] {
  return [`## ${markdown.inline(title)}`, markdown.table(table), ...lines.map((line) => markdown.inline(line))];
}
