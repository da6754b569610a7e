import { basename } from "node:path";
import { AreError, messageOf, validText } from "@are-sim/core";
import { linesIn, MAX_BYTES, parseJson } from "@are-sim/files";
import type { RunFile } from "./run-files.ts";

const LINE_FEED = 10;

/** Reads a JSON Lines file that may be growing, each line once. A line that is half written waits for the next time. */
export class LineFollower {
  #inode: number | undefined;
  #position = 0;
  #lines = 0;

  /** False once the file has been replaced, cut short or removed. */
  follows(file: RunFile | undefined): boolean {
    if (this.#inode === undefined) return true;
    return file?.stats.ino === this.#inode && file.stats.size >= this.#position;
  }

  /** `start` is the line's place in bytes. It throws at a line that is no JSON, or that `take` refuses. */
  readNew({ path, stats }: RunFile, take: (value: unknown, start: number) => void): void {
    this.#inode = stats.ino;
    if (stats.size === this.#position) return;
    for (const line of linesIn(path, MAX_BYTES.trace, this.#position)) {
      const isEnded = line.at(-1) === LINE_FEED;
      let value: unknown;
      try {
        const text = validText(line);
        value = text.trim() ? parseJson(text) : undefined;
        if (value !== undefined) take(value, this.#position);
      } catch (cause) {
        if (!isEnded && value === undefined) return;
        throw new AreError(`${basename(path)}, line ${this.#lines + 1}, is damaged: ${messageOf(cause)}`, { cause });
      }
      this.#position += line.length;
      if (isEnded) this.#lines++;
    }
  }
}

/** Reads again the lines that a follower found at `starts`, which are in order. */
export function* readLinesAt<Line>({ path }: RunFile, starts: readonly number[]): Generator<Line> {
  let [position] = starts;
  if (position === undefined) return;
  let found = 0;
  for (const line of linesIn(path, MAX_BYTES.trace, position)) {
    if (position === starts[found]) {
      yield parseJson(validText(line)) as Line;
      if (++found === starts.length) return;
    }
    position += line.length;
  }
}
