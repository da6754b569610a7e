import { messageOf, SetupError } from "@are-sim/core/errors";
import { MAX_DEPTH } from "./limits.ts";

/** `JSON.parse`, for text that may be nested deeper than memory, or the code that walks the value, can bear. */
export function parseJson(text: string, maxDepth: number = MAX_DEPTH.json): unknown {
  if (text.length > maxDepth && isDeeperThan(maxDepth, text)) throw tooDeep(maxDepth);
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new SyntaxError(`it is not JSON: ${messageOf(cause).replace(/\s+/g, " ")}`, { cause });
  }
}

export function tooDeep(maxDepth: number): SetupError {
  return new SetupError(`it is nested deeper than the limit of ${maxDepth} levels; flatten it`);
}

/** Measured on the text, since parsing a run of brackets takes a hundred times its size. */
function isDeeperThan(maxDepth: number, text: string): boolean {
  let depth = 0;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') index = closingQuote(text, index);
    else if (character === "]" || character === "}") depth--;
    else if ((character === "[" || character === "{") && ++depth > maxDepth) return true;
  }
  return false;
}

function closingQuote(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}
