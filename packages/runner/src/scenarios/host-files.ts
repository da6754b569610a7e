import { hash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { decodeText, isText, SetupError, withUnixLines } from "@are-sim/core";
import { codeVersionOf, modulesOf } from "./code-version.ts";
import { variablesOf } from "./module-variables.ts";
import { Snapshot } from "./snapshot.ts";

export const READ_ADVICE = "read it in static captureInputs(), or pass it as --cases";
const MAX_HASHED_BYTES = 2 ** 30;

/** By module, the hashes of the files that it read as it loaded. Only our child processes fill it. */
const readAtLoad = new Map<string, Set<string>>();
/** Set while a scenario's `cases()` is at work. */
export const listing: { onRead?(path: string): void } = {};

/** What is known of a file that may hold a part of a task. A library's own files, the system's and `.env` do not. */
export function taskFileAt(path: string): { size: number; ctimeMs: number } | undefined {
  if (/\/node_modules\/|^\/(proc|sys|dev)\//.test(path) || /^\.env\b/.test(basename(path))) return undefined;
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats : undefined;
  } catch {
    // The read itself will fail, in the caller's own way.
    return undefined;
  }
}

export function noteReadAtLoad(module: string, path: string, size: number): void {
  if (size > MAX_HASHED_BYTES) throw new SetupError(`${path} is over 1 GiB, too large for a scenario's fingerprint`);
  const bytes = readFileSync(path);
  const content = isText(bytes) ? withUnixLines(decodeText(bytes)) : bytes;
  readAtLoad.set(module, (readAtLoad.get(module) ?? new Set<string>()).add(hash("sha256", content)));
}

/** A hash of a loaded scenario's modules and of the files that they read as they loaded. */
export function scenarioVersionOf(entry: string): string {
  const code = codeVersionOf(entry);
  const reads =
    readAtLoad.size > 0 ? [...modulesOf(entry)].flatMap(({ file }) => [...(readAtLoad.get(file) ?? [])]) : [];
  return reads.length > 0 ? hash("sha256", [code, ...reads].join("\0")) : code;
}

/** Rows are in the fingerprint. This refuses a step of `cases()` that keeps a part of a file anywhere else. */
export async function guardingReads<Result>(file: string | undefined, step: () => Promise<Result>): Promise<Result> {
  let read: { path: string; before: Snapshot } | undefined;
  listing.onRead = (path) => {
    if (file) read ??= { path, before: new Snapshot(variablesOf(modulesOf(file))) };
  };
  const result = await step().finally(() => {
    listing.onRead = undefined;
  });
  const changed = read?.before.findChange()?.variable;
  if (!changed) return result;
  throw new SetupError(
    `it reads ${read?.path} and keeps some of it in "${changed.name}"${changed.place}, where an edit would go unnoticed; put it in the rows, or ${READ_ADVICE}`,
  );
}
