import { closeSync, readSync } from "node:fs";
import { encodingOf, messageOf, SetupError, validText } from "@are-sim/core";
import { MAX_BYTES, sizeText } from "./limits.ts";
import { parseJson } from "./parse-json.ts";
import { openFile, readBytes, reading, UnreadableFile } from "./read.ts";

const BLOCK_BYTES = 2 ** 16;
const LINE_FEED = 10;

export interface JsonLinesOptions<Line> {
  /** Of the whole file. By default only each line has a limit. */
  maxBytes?: number;
  /** Throws if a line has the wrong shape. */
  check?: (value: unknown) => Line;
  /** For a file that are-sim appends to: a last line that a crash cut short is left out. */
  mayBeTorn?: boolean;
}

/** The values of a JSON Lines file, with one line in memory at a time. Blank lines are passed over. */
export function* jsonLinesIn<Line = unknown>(
  path: string,
  { maxBytes = Number.POSITIVE_INFINITY, check = (value) => value as Line, mayBeTorn }: JsonLinesOptions<Line> = {},
): Generator<Line> {
  let number = 0;
  const damage = (cause: unknown): SetupError =>
    new SetupError(`${path}, line ${number + 1}, is damaged: ${messageOf(cause)}`, { cause });
  for (const bytes of linesIn(path, maxBytes)) {
    let values: unknown[];
    try {
      // More than one only where lines end in a bare CR.
      values = validText(bytes)
        .split("\n")
        .filter((text) => text.trim())
        .map((text) => parseJson(text));
    } catch (cause) {
      // A whole last line with no end is kept: some editors save files so.
      if (mayBeTorn && bytes.at(-1) !== LINE_FEED) return;
      throw damage(cause);
    }
    let lines: Line[];
    try {
      lines = values.map(check);
    } catch (cause) {
      throw damage(cause);
    }
    yield* lines;
    number++;
  }
}

/** Each in UTF-8, with its end. `from` is the length of the lines to pass over, for a file that has grown. */
export function* linesIn(path: string, maxBytes: number, from = 0): Generator<Uint8Array> {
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
    for (let end = block.indexOf(LINE_FEED) + 1; end > 0; end = block.indexOf(LINE_FEED, end) + 1) {
      yield lineStart >= offset ? block.subarray(lineStart - offset, end) : read(lineStart, offset + end - lineStart);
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
