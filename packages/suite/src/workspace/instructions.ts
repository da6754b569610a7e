import { posix } from "node:path";
import { type Entry, validTextOf } from "./entries.ts";

const LOADED = /^(CLAUDE\.md|\.claude\/(CLAUDE\.md|rules\/.*\.md))$/;
const CODE = /```[\s\S]*?```|`[^`\n]*`/g;
const IMPORT = /(?<=^|\s)@[^\s/]\S*/g;

/** What Claude Code would load by itself, with the files that `@path` imports, for an agent that is not Claude Code. */
export function instructionsIn(entries: readonly Entry[]): string {
  const files = new Map(entries.flatMap((entry) => (entry.text || entry.base64 ? [[entry.path, entry] as const] : [])));
  const texts = new Map(
    [...files].flatMap(([path, entry]) => (LOADED.test(path) ? [[path, validTextOf(entry)] as const] : [])),
  );
  // The loop also visits what it adds, and each file once.
  for (const [path, text] of texts) {
    for (const mention of text.replace(CODE, "").match(IMPORT) ?? []) {
      const imported = files.get(posix.join(posix.dirname(path), mention.slice(1)));
      if (!imported || texts.has(imported.path)) continue;
      // A mention of a binary file is no import.
      if (imported.path.endsWith(".md") || imported.text?.includes("\0") === false)
        texts.set(imported.path, validTextOf(imported));
    }
  }
  return [
    "You work in a folder of files. Give paths relative to it.",
    ...Array.from(texts, ([path, text]) => `Your standing instructions, from ${path}:\n\n${text}`),
  ].join("\n\n");
}
