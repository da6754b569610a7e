import { AreError } from "@are-sim/core";
import type { Work } from "./work.ts";

export type Scope = "all" | "final" | "files" | "copy_block";

/** The text that a check, or the judge, reads. `markers` are the start and end of a copy block. */
export function textOf(
  { finalMessage, written }: Work,
  scope: Scope = "all",
  markers?: readonly [string, string],
): string {
  if (scope === "final") return finalMessage;
  const files = written.flatMap(({ path, text }) => (text === undefined ? [] : `### ${path}\n${text}`)).join("\n\n");
  if (scope === "files") return files;
  const all = `${finalMessage}\n\n${files}`.trim();
  return (scope === "copy_block" && markers && blocksIn(all, markers)) || all;
}

/** What follows each start marker, up to the next end marker or the end of the text. */
function blocksIn(text: string, [start, end]: readonly [string, string]): string {
  if (!start || !end) throw new AreError("a copy block needs a start and an end marker, and neither may be empty");
  const blocks: string[] = [];
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + start.length)) {
    const stop = text.indexOf(end, at + start.length);
    blocks.push(text.slice(at + start.length, stop < 0 ? undefined : stop));
  }
  return blocks.join("\n").trim();
}
