import { CsvError, type Options, parse } from "csv-parse/sync";
import { MAX_CASES } from "../limits.ts";
import { mistakeAt } from "./data-row.ts";

export interface CsvRecord {
  cells: string[];
  /** Where it starts. */
  line: number;
}

/** Excel's way to name the separator. */
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*$/i;
const HEADER = /\S.*/;
const QUOTE_MISTAKE = 'a quote is not closed where its cell ends; put the cell in quotes, and write each " in it as ""';

/** The rows that hold something, header first. `usualSeparator` is for a header of one column. */
export function recordsIn(
  text: string,
  path: string,
  usualSeparator: string,
): { records: CsvRecord[]; separator: string } {
  const [firstLine = ""] = text.split("\n", 1);
  const named = SEPARATOR_LINE.exec(firstLine)?.[1];
  const table = named ? text.slice(firstLine.length) : text;
  const separator = named ?? separatorOfHeader(table) ?? usualSeparator;
  const options = { delimiter: separator, ltrim: isPadded(table, separator) };

  const strict = split(table, options);
  if (strict.mistakeLine === undefined) return { records: strict.records, separator };
  // People and Sheets' TSV leave quotes bare, as in 5" or ["a"]. In such a file, a cell that spans lines has most
  // likely swallowed the rows after a quote that was left open.
  const { records, mistakeLine } = split(table, { ...options, relax_quotes: true });
  if (mistakeLine === undefined && !records.some(({ cells }) => lineBreaksIn(cells) > 0)) return { records, separator };
  throw mistakeAt(path, strict.mistakeLine, QUOTE_MISTAKE);
}

/** The cells below may hold any of these, but the names of parameters do not. */
function separatorOfHeader(table: string): string | undefined {
  const header = HEADER.exec(table)?.[0] ?? "";
  return /[,;|]/.exec(header)?.[0] ?? /\t/.exec(header)?.[0];
}

/** Whether the header and every unquoted cell have a space after the separator, as in a file typed by hand. */
function isPadded(table: string, separator: string): boolean {
  if (!HEADER.exec(table)?.[0].includes(`${separator} `)) return false;
  const [, ...afterSeparators] = table.replace(/"[^"]*"/g, '""').split(separator);
  return afterSeparators.every((text) => /^([ "\n]|$)/.test(text));
}

/** It stops at the first row whose quotes are wrong. */
function split(table: string, options: Options): { records: CsvRecord[]; mistakeLine?: number } {
  const records: CsvRecord[] = [];
  let filledLines = 0;
  try {
    parse(table, {
      ...options,
      relax_column_count: true,
      skip_empty_lines: true,
      on_record(cells, { empty_lines }) {
        // One row past the limit is enough to refuse the file.
        if (records.length <= MAX_CASES + 1 && cells.some((cell) => cell.trim()))
          records.push({ cells, line: filledLines + empty_lines + 1 });
        filledLines += lineBreaksIn(cells) + 1;
        return null;
      },
    });
    return { records };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return { records, mistakeLine: filledLines + Number(error.empty_lines) + 1 };
  }
}

function lineBreaksIn(cells: string[]): number {
  return cells.reduce((sum, cell) => sum + (cell.match(/\n/g)?.length ?? 0), 0);
}
