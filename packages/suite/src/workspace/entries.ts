import { isUtf8 } from "node:buffer";
import {
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, posix } from "node:path";
import { type FileBytes, isWithin } from "@are-sim/grading";

/** One thing in a folder, as JSON. A folder has only a path, and is listed only if it is empty. */
export type Entry = { path: string; text?: string; base64?: string; isExecutable?: boolean; link?: string };

/** Files that are already on disk, by their path in a workspace. */
export type Twins = Map<string, { entry: Entry; file: string }>;

const MAX_ENTRIES = 50_000;
const MAX_BYTES = 200 * 2 ** 20;

export function fileEntry(path: string, bytes: Uint8Array): Entry {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return isUtf8(buffer) ? { path, text: buffer.toString() } : { path, base64: buffer.toString("base64") };
}

export function filesAmong(entries: readonly Entry[]): FileBytes[] {
  return entries.flatMap((entry) => {
    const bytes = bytesOf(entry);
    return bytes ? { path: entry.path, bytes } : [];
  });
}

export function haveSameContent(a: Entry, b: Entry | undefined): boolean {
  return b !== undefined && a.text === b.text && a.base64 === b.base64 && a.link === b.link;
}

/** Each chosen link that stays inside the folder becomes a copy of what it leads to. */
export function withLinksCopied(entries: readonly Entry[], isChosen: (path: string) => boolean): Entry[] {
  return entries.flatMap((entry) => {
    if (entry.link === undefined || posix.isAbsolute(entry.link) || !isChosen(entry.path)) return entry;
    const target = posix.join(posix.dirname(entry.path), entry.link).replace(/\/$/, "");
    const copies = entries.filter(({ path, link }) => link === undefined && isWithin(path, target));
    return copies.length > 0
      ? copies.map((copy) => ({ ...copy, path: entry.path + copy.path.slice(target.length) }))
      : entry;
  });
}

function bytesOf({ text, base64 }: Entry): Buffer | undefined {
  if (text !== undefined) return Buffer.from(text);
  return base64 === undefined ? undefined : Buffer.from(base64, "base64");
}

/** Reads a folder. Links are never followed, and pipes and devices are left out. */
export function readEntries(
  root: string,
  isExcluded: (name: string, folder: string) => boolean = () => false,
): Entry[] {
  const entries: Entry[] = [];
  let totalBytes = 0;
  const visit = (folder: string): void => {
    const names = readdirSync(join(root, folder)).filter((name) => !isExcluded(name, folder));
    if (folder && names.length === 0) entries.push({ path: folder });
    for (const name of names.sort()) {
      const path = folder ? `${folder}/${name}` : name;
      const stats = lstatSync(join(root, path));
      totalBytes += stats.isFile() ? stats.size : 0;
      if (entries.length >= MAX_ENTRIES || totalBytes > MAX_BYTES) {
        throw new Error(
          `it holds more than ${MAX_ENTRIES} files or ${MAX_BYTES / 2 ** 20} MB, at ${path}; the suite's exclude leaves files out`,
        );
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

/** Writes a new folder that only its owner can read. A file that equals its twin becomes a hard link to that. */
export function writeEntries(root: string, entries: readonly Entry[], twins?: Twins): void {
  const made = new Set<string>();
  const makeFolder = (path: string): void => {
    if (!made.has(path)) mkdirSync(path, { recursive: true, mode: 0o700 });
    made.add(path);
  };
  makeFolder(root);
  // Links come last, so that nothing is ever written through one.
  for (const entry of [
    ...entries.filter(({ link }) => link === undefined),
    ...entries.filter(({ link }) => link !== undefined),
  ]) {
    const file = join(root, entry.path);
    makeFolder(dirname(file));
    if (entry.link !== undefined) symlinkSync(entry.link, file);
    else if (entry.text === undefined && entry.base64 === undefined) makeFolder(file);
    else if (!linkToTwin(entry, file, twins)) {
      writeFileSync(file, bytesOf(entry) as Buffer, { mode: entry.isExecutable ? 0o700 : 0o600 });
      twins?.set(entry.path, { entry, file });
    }
  }
}

function linkToTwin(entry: Entry, file: string, twins: Twins | undefined): boolean {
  const twin = twins?.get(entry.path);
  if (!twin || !haveSameContent(entry, twin.entry) || entry.isExecutable !== twin.entry.isExecutable) return false;
  try {
    linkSync(twin.file, file);
    return true;
  } catch {
    // Some file systems have no hard links, and all have a limit.
    return false;
  }
}
