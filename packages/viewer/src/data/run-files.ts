import { realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "@are-sim/files";
import { Refusal } from "../refusal.ts";

export interface RunFile {
  path: string;
  stats: Stats;
}

/**
 * The way to every file that the viewer reads, since a run folder may be a stranger's. `folder` has no link in it.
 * It gives `undefined` for a file that is absent.
 */
export function fileIn(folder: string, name: string): RunFile | undefined {
  const outside = (): Refusal => new Refusal(403, `${name} leads out of its run's folder, so it is not read`);
  const named = join(folder, name);
  if (!isWithin(named, folder)) throw outside();
  const stats = statSync(named, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const path = realpathSync(named);
  if (!isWithin(path, folder)) throw outside();
  // Reading a pipe would never end.
  if (!stats.isFile()) throw new Refusal(403, `${name} is no plain file`);
  return { path, stats };
}

/** Changes whenever the file does. */
export function stampOf(file: RunFile | undefined): string {
  return file ? `${file.stats.ino}:${file.stats.size}:${file.stats.mtimeMs}` : "-";
}
