import { isUtf8 } from "node:buffer";
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FileBytes } from "@are-sim/grading";

/** One thing in a folder, as JSON. A folder has only a path, and is listed only if it is empty. */
export type Entry = { path: string; text?: string; base64?: string; isExecutable?: boolean; link?: string };

const MAX_ENTRIES = 50_000;
const MAX_BYTES = 200 * 2 ** 20;

export function fileEntry(path: string, bytes: Uint8Array): Entry {
  const buffer = Buffer.from(bytes);
  return isUtf8(buffer) ? { path, text: buffer.toString() } : { path, base64: buffer.toString("base64") };
}

export function filesAmong(entries: readonly Entry[]): FileBytes[] {
  return entries.flatMap((entry) => {
    const bytes = bytesOf(entry);
    return bytes ? { path: entry.path, bytes } : [];
  });
}

function bytesOf({ text, base64 }: Entry): Buffer | undefined {
  if (text !== undefined) return Buffer.from(text);
  return base64 === undefined ? undefined : Buffer.from(base64, "base64");
}

/** Reads a folder. Links are never followed, and pipes and devices are left out. */
export function readEntries(root: string, isExcluded: (name: string) => boolean = () => false): Entry[] {
  const entries: Entry[] = [];
  let totalBytes = 0;
  const visit = (folder: string): void => {
    const names = readdirSync(join(root, folder)).filter((name) => !isExcluded(name));
    if (folder && names.length === 0) entries.push({ path: folder });
    for (const name of names.sort()) {
      const path = folder ? `${folder}/${name}` : name;
      const stats = lstatSync(join(root, path));
      totalBytes += stats.isFile() ? stats.size : 0;
      if (entries.length >= MAX_ENTRIES || totalBytes > MAX_BYTES) {
        throw new Error(`it holds more than ${MAX_ENTRIES} files or ${MAX_BYTES / 2 ** 20} MB, at ${path}`);
      }
      if (stats.isDirectory()) visit(path);
      else if (stats.isSymbolicLink()) entries.push({ path, link: readlinkSync(join(root, path)) });
      else if (stats.isFile())
        entries.push({
          ...fileEntry(path, readFileSync(join(root, path))),
          ...(stats.mode & 0o100 && { isExecutable: true }),
        });
    }
  };
  visit("");
  return entries;
}

/** Writes a new folder that only its owner can read. */
export function writeEntries(root: string, entries: readonly Entry[]): void {
  const makeFolder = (path: string): unknown => mkdirSync(path, { recursive: true, mode: 0o700 });
  makeFolder(root);
  // Links come last, so that nothing is ever written through one.
  for (const entry of [
    ...entries.filter(({ link }) => link === undefined),
    ...entries.filter(({ link }) => link !== undefined),
  ]) {
    const path = join(root, entry.path);
    const bytes = bytesOf(entry);
    makeFolder(dirname(path));
    if (entry.link !== undefined) symlinkSync(entry.link, path);
    else if (bytes) writeFileSync(path, bytes, { mode: entry.isExecutable ? 0o700 : 0o600 });
    else makeFolder(path);
  }
}
