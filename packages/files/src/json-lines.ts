import { validText } from "@are-sim/core/decode";
import { messageOf, SetupError } from "@are-sim/core/errors";
import { LINE_FEED, linesOf, runsIn } from "./lines.ts";
import { parseJson } from "./parse-json.ts";

export interface JsonLinesOptions<Line> {
  /** Of the whole file. By default only each line has a limit. */
  maxBytes?: number;
  /** Throws if a line has the wrong shape. */
  check?: (value: unknown, lineNumber: number) => Line;
  /** For a file that are-sim appends to: a last line that a crash cut short is left out. */
  mayBeTorn?: boolean;
}

/** The values of a JSON Lines file, with a few lines in memory at a time. Blank lines are passed over. */
export function* jsonLinesIn<Line = unknown>(
  path: string,
  { maxBytes = Number.POSITIVE_INFINITY, check = (value) => value as Line, mayBeTorn }: JsonLinesOptions<Line> = {},
): Generator<Line> {
  let number = 1;
  for (const run of runsIn(path, maxBytes)) {
    let isParsed = false;
    try {
      for (const text of textsOf(run)) {
        if (text.trim()) {
          const value = parseJson(text);
          isParsed = true;
          yield check(value, number);
          isParsed = false;
        }
        number++;
      }
    } catch (cause) {
      // A whole last line with no end is kept: some editors save files so.
      if (mayBeTorn && !isParsed && run.at(-1) !== LINE_FEED) return;
      throw new SetupError(`${path}, line ${number}, is damaged: ${messageOf(cause)}`, { cause });
    }
  }
}

/** Decoding lines together is several times faster, but only one by one do they show which is not text. */
function* textsOf(run: Uint8Array): Generator<string> {
  let text: string;
  try {
    text = validText(run);
  } catch (error) {
    const lines = [...linesOf(run)];
    if (lines.length === 1) throw error;
    for (const line of lines) yield* textsOf(line);
    return;
  }
  // Files that were joined may each have brought a byte order mark.
  yield* text.replace(/\n$/, "").split(/\n\ufeff?/);
}
