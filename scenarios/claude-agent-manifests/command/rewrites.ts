import { existsSync, lstatSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { decodeText, MAX_BYTES, readBytes, readJson, SetupError } from "are-sim/files";
import { hostPath, reasonOf } from "../capture/host-paths.ts";
import { groupBy } from "../group-by.ts";
import { jsonText } from "../output/audit-json.ts";
import { dismissing } from "../policy/dismissals.ts";
import type { Edit, Finding } from "../rules/finding.ts";
import { editBytes } from "./edit-bytes.ts";
import type { Review } from "./review.ts";
import type { Place } from "./take-review.ts";

/** A file as it is, and as it is to be. */
export interface Rewrite {
  /** With its links resolved. */
  location: string;
  /** None for a new file. */
  before: Buffer | undefined;
  after: Buffer;
  /** How many findings it settles. */
  settles: number;
}

export function fixesOf({ counted, audit }: Review, { root, warn }: Place): Rewrite[] {
  const texts = new Map(
    [...audit.manifests.map(({ file }) => file), ...(audit.setup?.items ?? [])].map(({ path, text }) => [path, text]),
  );
  const fixable = groupBy(
    counted.filter(({ edits }) => edits),
    ({ path }) => path,
  );
  const rewrites = new Map<string, Rewrite>();
  for (const [path, findings] of fixable) {
    const leave = (reason: string): void => warn(`${path} is not fixed: ${reason}`);
    const isUsers = path.startsWith("~/");
    const location = realpathSync(isUsers ? hostPath(path) : join(root, path));
    if (!pathWithin(isUsers ? hostPath("~/.claude") : root, location)) {
      leave("it lies outside the set-up, or is a link that leads there");
      continue;
    }
    const before = Buffer.from(readBytes(location, MAX_BYTES.settings));
    const chosen = withoutClashes(findings);
    const after = decodeText(before) === texts.get(path) && editBytes(before, chosen.flat());
    if (!after) leave(after === false ? "it has changed since it was read" : "save it as UTF-8 first");
    else if (!rewrites.has(location)) rewrites.set(location, { location, before, after, settles: chosen.length });
  }
  return [...rewrites.values()];
}

/** The policy with what fails dismissed. */
export function dismissalsOf({ failing, inputs, audit }: Review, reason: string, { root, source }: Place): Rewrite[] {
  // An entry that names no finding today may be for a file that only a colleague has, or that --user reads.
  const dismissed = dismissing(failing, inputs.dismissed, audit, { reason, keepsStale: true });
  if (JSON.stringify(dismissed) === JSON.stringify(inputs.dismissed)) return [];
  const isThere = lstatSync(source.location, { throwIfNoEntry: false }) !== undefined;
  const existing = isThere ? source.location : dirname(source.location);
  const location = existsSync(existing) && join(realpathSync(existing), isThere ? "" : basename(source.location));
  if (!location || !pathWithin(root, location))
    throw new SetupError(`--dismiss writes only to a folder that is in the set-up, and ${source.location} is in none`);
  const stored = isThere ? (readJson(location, MAX_BYTES.settings) as object) : { version: 1 };
  const after = Buffer.from(jsonText({ ...stored, dismissed }));
  const before = isThere ? Buffer.from(readBytes(location, MAX_BYTES.settings)) : undefined;
  return [{ location, before, after, settles: failing.length }];
}

/** In place, so that the file keeps its mode, its owner and its links. */
export function write(location: string, content: Buffer): void {
  try {
    writeFileSync(location, content);
  } catch (error) {
    throw new SetupError(`cannot write ${location}: ${reasonOf(error)}`);
  }
}

/** The way from a folder to a real path, if that lies in it. */
export function pathWithin(folder: string, location: string): string | undefined {
  const path = relative(realpathSync(folder), location);
  return isAbsolute(path) || path.split(sep)[0] === ".." ? undefined : path.replaceAll(sep, "/");
}

/** Of two fixes that touch one stretch, the lesser waits for the next run. */
function withoutClashes(findings: readonly Finding[]): Edit[][] {
  const chosen: Edit[][] = [];
  const clash = (a: Edit, b: Edit): boolean => a.start === b.start || (a.start < b.end && b.start < a.end);
  for (const { edits = [] } of findings) {
    if (!chosen.some((taken) => taken.some((one) => edits.some((other) => clash(one, other))))) chosen.push(edits);
  }
  return chosen;
}
