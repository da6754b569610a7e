import { messageOf } from "@are-sim/core";
import type * as z from "zod";
import { MAX_DEPTH } from "../limits.ts";
import { parseJson } from "../parse-json.ts";
import { numberIn } from "./cell-number.ts";
import { type ColumnType, columnTypesOf } from "./column-types.ts";
import { quoted } from "./data-row.ts";

/** Excel writes TRUE and FALSE in its own language. */
const TRUE = /^(true|wahr|vrai|verdadero|verdadeiro|vero|waar)$/i;
const FALSE = /^(false|falsch|faux|falso|onwaar)$/i;
/** These are booleans only where they can be nothing else. */
const YES = /^(yes|1)$/i;
const NO = /^(no|0)$/i;

const TYPE_WORDS: Readonly<Record<string, string>> = {
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
  array: 'a JSON list such as ["a", "b"]',
  object: 'a JSON object such as {"a": 1}',
};

/**
 * Gives each cell the type that its parameter asks for, and leaves out the empty ones. A column that the schema does
 * not type stays text. It throws an `Error` that names the column and the value.
 */
export function typedCells(
  values: Record<string, unknown>,
  schema: z.ZodType | undefined,
  { hasDecimalCommas = false }: { hasDecimalCommas?: boolean } = {},
): Record<string, unknown> {
  const typeOf = columnTypesOf(schema);
  const typed = Object.entries(values).map(([name, cell]) => {
    const type = typeOf(name);
    if (cell === "") return [name, undefined];
    try {
      return [name, type && typeof cell === "string" ? valueOfCell(cell, type, hasDecimalCommas) : cell];
    } catch (cause) {
      throw new Error(`${quoted(cell)} in the column ${quoted(name)} ${messageOf(cause)}`, { cause });
    }
  });
  return Object.fromEntries(typed.filter(([, value]) => value !== undefined));
}

/** The empty cells whose parameter takes any text and must be given. */
export function emptyCellsAsText(
  values: Record<string, unknown>,
  schema: z.ZodType | undefined,
): Record<string, unknown> {
  const typeOf = columnTypesOf(schema);
  const needsText = (type: ColumnType | undefined): boolean => Boolean(type?.isRequired && type.types.has("string"));
  return Object.fromEntries(Object.entries(values).filter(([name, cell]) => cell === "" && needsText(typeOf(name))));
}

function valueOfCell(cell: string, type: ColumnType, hasDecimalCommas: boolean): unknown {
  const { types, choices } = type;
  const text = cell.trim();
  if (choices.includes(cell)) return cell;
  if (types.has("string")) return textOrValue(cell, type, hasDecimalCommas);
  if (choices.includes(text)) return text;
  if (!text) return undefined;

  const value = valueIn(text, type, hasDecimalCommas);
  if (accepts(type, value)) return value;
  const answer = YES.test(text) ? true : NO.test(text) ? false : undefined;
  if (accepts(type, answer)) return answer;
  const wanted = [...choices.map(quoted), ...[...types].map((name) => TYPE_WORDS[name] ?? name)];
  throw new Error(`must be ${wanted.join(" or ")}`);
}

/** Where text is one choice among others, a cell is text unless it is plainly one of the others. */
function textOrValue(cell: string, type: ColumnType, hasDecimalCommas: boolean): unknown {
  const isOnlyText = type.types.size === 1 && type.choices.length === 0;
  if (isOnlyText || /^0\d/.test(cell)) return cell;
  const value = valueIn(cell.trim(), type, hasDecimalCommas);
  if (!accepts(type, value)) return cell;
  if (typeof value === "number" && String(value) !== cell.trim().replace(",", "."))
    throw new Error(`could be text or the number ${value}; write ${value}, or give the parameter one type`);
  return value;
}

/** What the text spells, if that is anything but text. */
function valueIn(text: string, { types, choices }: ColumnType, hasDecimalCommas: boolean): unknown {
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (text === "null" || text === "NULL") return null;
  if (/^[[{]/.test(text)) return jsonIn(text);
  const takesNumbers = types.has("number") || types.has("integer") || choices.some(Number.isFinite);
  return takesNumbers ? numberIn(text, hasDecimalCommas) : undefined;
}

function jsonIn(text: string): unknown {
  try {
    return parseJson(text, MAX_DEPTH.params);
  } catch (cause) {
    if (cause instanceof SyntaxError) return undefined;
    throw new Error(`cannot be read: ${messageOf(cause)}`, { cause });
  }
}

function accepts({ types, choices }: ColumnType, value: unknown): boolean {
  if (choices.includes(value) || (types.has("integer") && Number.isInteger(value))) return true;
  return types.has(value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
}
