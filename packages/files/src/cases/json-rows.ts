import { messageOf } from "@are-sim/core";
import { visit } from "jsonc-parser";
import { jsonLinesIn } from "../json-lines.ts";
import { MAX_BYTES } from "../limits.ts";
import { parseJson } from "../parse-json.ts";
import { readText, UnreadableFile } from "../read.ts";
import { type DataRow, listIn, mistakeAt, NO_LIST, typedRow } from "./data-row.ts";

export function* jsonLinesRows(path: string): Generator<DataRow> {
  const lines = jsonLinesIn(path, { maxBytes: MAX_BYTES.cases, check: (value, line) => ({ value, line }) });
  for (const { value, line } of lines) yield typedRow(value, path, () => line);
}

export function* jsonRows(path: string): Generator<DataRow> {
  const text = readText(path, MAX_BYTES.cases);
  const value = valueIn(text, path);
  const list = listIn(value);
  if (!list) throw new UnreadableFile(path, NO_LIST);
  let lines: number[] | undefined;
  for (const [index, item] of list.entries()) {
    yield typedRow(item, path, () => {
      lines ??= linesAtDepth(text, list === value ? 1 : 2);
      return lines[index] as number;
    });
  }
}

function valueIn(text: string, path: string): unknown {
  try {
    return parseJson(text);
  } catch (cause) {
    // The engine's message has no line.
    const line = cause instanceof SyntaxError ? lineOfFirstMistake(text) : undefined;
    throw line ? mistakeAt(path, line, messageOf(cause)) : new UnreadableFile(path, cause);
  }
}

function lineOfFirstMistake(text: string): number | undefined {
  let first: number | undefined;
  const onError = (_error: number, _offset: number, _length: number, line: number): void => {
    first ??= line + 1;
  };
  visit(text, { onError }, { disallowComments: true });
  return first;
}

/** The line on which each value starts that lies within this many lists and objects. */
function linesAtDepth(text: string, wanted: number): number[] {
  const lines: number[] = [];
  let depth = 0;
  const note = (line: number): void => void (depth === wanted && lines.push(line + 1));
  const open = (_offset: number, _length: number, line: number): void => {
    note(line);
    depth++;
  };
  const close = (): void => void depth--;
  visit(text, {
    onObjectBegin: open,
    onArrayBegin: open,
    onObjectEnd: close,
    onArrayEnd: close,
    onLiteralValue: (_value, _offset, _length, line) => note(line),
  });
  return lines;
}
