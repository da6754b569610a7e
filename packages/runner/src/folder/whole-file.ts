import { closeSync, existsSync, openSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { storing } from "@are-sim/core";
import { makeFolders } from "./make-folders.ts";
import { FILE_MODE, FOLDER_MODE } from "./private-files.ts";

/** Text in pieces need never be in memory all at once. */
export type Content = string | Uint8Array | Iterable<string>;

const BLOCK_LENGTH = 2 ** 15;

/** Joins small pieces of text, so that each write is worth its system call. */
export function* inBlocks(pieces: Iterable<string>): Generator<string> {
  let block = "";
  for (const piece of pieces) {
    block += piece;
    if (block.length < BLOCK_LENGTH) continue;
    yield block;
    block = "";
  }
  if (block) yield block;
}

/** A private file. A reader, a crash or a full disk finds the old one or the new one, and never half of either. */
export function writeWhole(path: string, content: Content): void {
  makeFolders(dirname(path), FOLDER_MODE);
  replace(path, content, FILE_MODE);
}

/** The same for a file that the user named. It keeps its permissions, and may be a link, a pipe or a device. */
export function writeUsersFile(path: string, content: Content): void {
  storing(path, () => {
    const old = statSync(path, { throwIfNoEntry: false });
    if (old && (!old.isFile() || path.startsWith("/dev/fd/") || path.startsWith("/dev/std"))) fill(path, content, "a");
    else {
      try {
        replace(linkedFile(path), content, old?.mode);
      } catch (error) {
        // The file may be writable in a folder that is not, or be mounted into a container by itself.
        if (!old || !/^(EACCES|EROFS|EBUSY)$/.test(String((error as NodeJS.ErrnoException).code))) throw error;
        fill(path, content, "w");
      }
    }
  });
}

/** A rename onto a link would replace the link, and leave the shared file stale. */
export function linkedFile(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

function replace(path: string, content: Content, mode: number | undefined): void {
  const partial = `${path}.${process.pid}.partial`;
  try {
    fill(partial, content, "w", mode);
    renameSync(partial, path);
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}

function fill(path: string, content: Content, flag: "w" | "a", mode?: number): void {
  const descriptor = openSync(path, flag, mode);
  try {
    const isOnePiece = typeof content === "string" || content instanceof Uint8Array;
    for (const block of isOnePiece ? [content] : inBlocks(content)) writeFileSync(descriptor, block);
  } finally {
    closeSync(descriptor);
  }
}

/** Pieces that can be gone through more than once. */
export function repeatable<Item>(items: () => Iterator<Item>): Iterable<Item> {
  return { [Symbol.iterator]: items };
}
