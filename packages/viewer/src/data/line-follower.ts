import { closeSync, openSync, readSync } from "node:fs";
import { basename } from "node:path";
import { AreError, messageOf } from "@are-sim/core";
import type { RunFile } from "./run-files.ts";

/** Where a line lies in its file, in bytes. */
export type Span = [start: number, end: number];

const CHUNK_BYTES = 2 ** 22;

/** Reads a JSON Lines file that may be growing, each line once. A line with no end yet waits for the next time. */
export class LineFollower {
  #inode: number | undefined;
  #position = 0;
  #lines = 0;

  /** False once the file has been replaced, cut short or removed. */
  follows(file: RunFile | undefined): boolean {
    if (this.#inode === undefined) return true;
    return file?.stats.ino === this.#inode && file.stats.size >= this.#position;
  }

  /** Throws at a line that is no JSON, or that `take` refuses, and goes no further. */
  readNew({ path, stats }: RunFile, take: (line: unknown, span: Span) => void): void {
    this.#inode = stats.ino;
    for (let length = CHUNK_BYTES; this.#position < stats.size; ) {
      const offset = this.#position;
      const bytes = readSpan(path, [offset, Math.min(stats.size, offset + length)]);
      for (let start = 0, end = bytes.indexOf(10); end >= 0; start = end + 1, end = bytes.indexOf(10, start)) {
        try {
          const text = decode(bytes.subarray(start, end));
          if (text.trim()) take(JSON.parse(text), [offset + start, offset + end]);
        } catch (cause) {
          throw new AreError(`${basename(path)}, line ${this.#lines + 1}, is damaged: ${messageOf(cause)}`, { cause });
        }
        this.#lines++;
        this.#position = offset + end + 1;
      }
      if (bytes.length < length) return;
      if (this.#position === offset) length *= 2;
    }
  }
}

/** `spans` are in order. Those that lie close together are read at once. */
export function* readLinesAt<Line>({ path }: RunFile, spans: readonly Span[]): Generator<Line> {
  const [, last = 0] = spans.at(-1) ?? [];
  let offset = 0;
  let bytes: Buffer = Buffer.alloc(0);
  for (const [start, end] of spans) {
    if (end > offset + bytes.length) {
      offset = start;
      bytes = readSpan(path, [start, Math.max(end, Math.min(last, start + CHUNK_BYTES))]);
    }
    yield JSON.parse(decode(bytes.subarray(start - offset, end - offset)));
  }
}

const decoder = new TextDecoder();
const decode = (bytes: Uint8Array): string => decoder.decode(bytes);

function readSpan(path: string, [start, end]: Span): Buffer {
  const descriptor = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
  } finally {
    closeSync(descriptor);
  }
}
