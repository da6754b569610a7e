import { closeSync, readSync } from "node:fs";
import { encodingOf, validText } from "@are-sim/core/decode";
import { MAX_BYTES, sizeText } from "./limits.ts";
import { openFile, readBytes, reading, UnreadableFile } from "./read.ts";

const BLOCK_BYTES = 2 ** 16;
export const LINE_FEED = 10;

/** Each in UTF-8, with its end. `from` is the length of the lines to pass over, for a file that has grown. */
export function* linesIn(path: string, maxBytes: number, from = 0): Generator<Uint8Array> {
  for (const run of runsIn(path, maxBytes, from)) yield* linesOf(run);
}

export function* linesOf(run: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < run.length; ) {
    const end = run.indexOf(LINE_FEED, start) + 1 || run.length;
    yield run.subarray(start, end);
    start = end;
  }
}

/** Whole lines, a block's worth at a time. A last line with no end comes alone. */
export function* runsIn(path: string, maxBytes: number, from = 0): Generator<Uint8Array> {
  const descriptor = openFile(path, maxBytes);
  const fromFile = (start: number, length: number): Uint8Array => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(
      0,
      reading(path, () => readSync(descriptor, bytes, 0, length, start)),
    );
  };
  try {
    if (encodingOf(fromFile(0, 2)) === "utf-8") return yield* split(path, from, fromFile);
    // Only UTF-8 can be cut into lines before it is decoded.
    const whole = Buffer.from(reading(path, () => validText(readBytes(path, MAX_BYTES.storedJson))));
    yield* split(path, from, (start, length) => whole.subarray(start, start + length));
  } finally {
    closeSync(descriptor);
  }
}

/** A line's end is found before the line is read, so that one past the limit is never held. */
function* split(
  path: string,
  from: number,
  read: (start: number, length: number) => Uint8Array,
): Generator<Uint8Array> {
  let lineStart = from;
  let offset = from;
  for (let block = read(from, BLOCK_BYTES); block.length > 0; block = read(offset, BLOCK_BYTES)) {
    const end = block.lastIndexOf(LINE_FEED) + 1;
    if (end > 0) {
      yield lineStart === offset ? block.subarray(0, end) : read(lineStart, offset + end - lineStart);
      lineStart = offset + end;
    }
    offset += block.length;
    if (offset - lineStart > MAX_BYTES.storedJson) {
      const limit = sizeText(MAX_BYTES.storedJson);
      throw new UnreadableFile(path, `a line is over the limit of ${limit}; check that it is the right file`);
    }
  }
  if (offset > lineStart) yield read(lineStart, offset - lineStart);
}
