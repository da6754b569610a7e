import { readFileSync } from "node:fs";
import { messageOf, SetupError } from "@are-sim/core";

/** Reads a JSON Lines file. A last line with no end was torn by a crash, and is left out. */
export function readJsonLines<Line>(path: string): Line[] {
  const bytes = readFileSync(path);
  const lines: Line[] = [];
  // Line by line, since a whole trace may be longer than a string can be.
  for (let start = 0, end = bytes.indexOf(10); end >= 0; start = end + 1, end = bytes.indexOf(10, start)) {
    try {
      lines.push(JSON.parse(bytes.toString("utf8", start, end)));
    } catch (cause) {
      throw new SetupError(`${path}, line ${lines.length + 1}, is damaged: ${messageOf(cause)}`, { cause });
    }
  }
  return lines;
}
