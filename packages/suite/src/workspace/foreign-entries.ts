import { posix } from "node:path";
import { SetupError } from "@are-sim/core";
import * as z from "zod";
import type { Entry } from "./entries.ts";

export const entryShape = z.object({
  path: z.string(),
  text: z.string().optional(),
  encoding: z.enum(["utf-16le", "utf-16be"]).optional(),
  base64: z.string().optional(),
  isExecutable: z.boolean().optional(),
  link: z.string().optional(),
});

/** Refuses entries from another machine that could be written outside their folder: by their path, or through a link. */
export function requireInside(entries: readonly Entry[]): void {
  // Many file systems take these spellings for one name.
  const fold = (path: string): string => posix.normalize(path).normalize("NFKD").toUpperCase().toLowerCase();
  const links = new Set(entries.flatMap(({ path, link }) => (link === undefined ? [] : fold(path))));
  for (const { path } of entries) {
    const parts = fold(path).split("/");
    const isBelowLink = parts.some((_, depth) => links.has(parts.slice(0, depth).join("/")));
    if (isBelowLink || /^\/|\/$|\0|(^|\/)\.\.(\/|$)/.test(path) || fold(path) === ".")
      throw new SetupError(`the path ${path} leads out of the workspace`);
  }
}

/** A link may climb only at its start, since `..` after another link could lead anywhere. */
export function leadsOutside({ path, link }: Entry): boolean {
  if (link === undefined) return false;
  const climbsLate = link
    .replace(/^(\.\.(\/|$))*/, "")
    .split("/")
    .includes("..");
  return climbsLate || posix.isAbsolute(link) || /^\.\.(\/|$)/.test(posix.join(posix.dirname(path), link));
}
