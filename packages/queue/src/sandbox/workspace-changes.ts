import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import type { FileVersions } from "@are-sim/core";
import { isSecretName, withoutKeys } from "@are-sim/core";
import { readBytes } from "@are-sim/files";

/** By path. `bytes` is `null` for a link, a secret, and a file past the limits. */
export type Snapshot = Map<string, { stamp: string; bytes: Uint8Array | null }>;

const MAX_ENTRIES = 20_000;
const MAX_FILE_BYTES = 2 ** 18;
const MAX_TOTAL_BYTES = 2 ** 25;
const UNWATCHED = new Set([".git", "node_modules", ".venv", "__pycache__"]);

/** Throws if the workspace is too large or cannot be read. Files that are as they were `earlier` are not read again. */
export function snapshotOf(root: string, earlier?: Snapshot): Snapshot {
  const snapshot: Snapshot = new Map();
  let room = MAX_TOTAL_BYTES;
  const read = (path: string, stats: Stats): Uint8Array | null => {
    if (!stats.isFile() || stats.size > Math.min(room, MAX_FILE_BYTES) || path.split("/").some(isSecretName))
      return null;
    room -= stats.size;
    // Another task's command may be at work, and could put a link in the file's place.
    const bytes = readBytes(join(root, path), MAX_FILE_BYTES, { followsLink: false });
    return Buffer.from(withoutKeys(Buffer.from(bytes).toString("latin1")), "latin1");
  };
  const folders = [""];
  for (const folder of folders) {
    for (const name of readdirSync(join(root, folder)).sort()) {
      if (UNWATCHED.has(name)) continue;
      if (snapshot.size + folders.length > MAX_ENTRIES) throw new Error(`it holds more than ${MAX_ENTRIES} files`);
      const path = join(folder, name);
      const stats = lstatSync(join(root, path));
      const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
      const known = earlier?.get(path);
      if (stats.isDirectory()) folders.push(path);
      else snapshot.set(path, known?.stamp === stamp ? known : { stamp, bytes: read(path, stats) });
    }
  }
  return snapshot;
}

export function changesBetween(start: Snapshot, end: Snapshot): FileVersions[] {
  return [...new Set([...start.keys(), ...end.keys()])]
    .filter((path) => start.get(path) !== end.get(path))
    .map((path) => ({ path, before: start.get(path)?.bytes, after: end.get(path)?.bytes }));
}
