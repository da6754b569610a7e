import { posix } from "node:path";
import type { Entry } from "./entries.ts";

const LOADED = /^(CLAUDE\.md|\.claude\/(CLAUDE\.md|rules\/.*\.md))$/;
const CODE = /```[\s\S]*?```|`[^`\n]*`/g;
const IMPORT = /(?<=^|\s)@[^\s/]\S*/g;

/** What Claude Code would load by itself, with the files that `@path` imports, for an agent that is not Claude Code. */
export function instructionsIn(entries: readonly Entry[]): string {
  const texts = new Map(entries.flatMap(({ path, text }) => (text ? [[path, text] as const] : [])));
  const paths = new Set([...texts.keys()].filter((path) => LOADED.test(path)));
  // The loop also visits what it adds, and each file once.
  for (const path of paths) {
    for (const mention of texts.get(path)?.replace(CODE, "").match(IMPORT) ?? []) {
      const imported = posix.join(posix.dirname(path), mention.slice(1));
      if (texts.has(imported)) paths.add(imported);
    }
  }
  return [
    "You work in a folder of files. Give paths relative to it.",
    ...Array.from(paths, (path) => `Your standing instructions, from ${path}:\n\n${texts.get(path)}`),
  ].join("\n\n");
}
