import { type Json, type JsonObject, messageOf, SetupError, toJson } from "@are-sim/core";
import type { AreEvent } from "./schema.ts";

type Argument = NonNullable<NonNullable<AreEvent["action"]>["args"]>[number];

const PLACEHOLDER = /^\{\{([^{}]+)\}\}$/;
const OPTIONAL = /^Optional\[|\bNone(?:Type)?\b/;
const TRUE = /^(?:true|1|t|y|yes)$/i;
/** A string in either kind of quotes, or one of Python's constants. */
const PYTHON_TOKEN = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|\b(?:True|False|None)\b/gs;
const CONSTANTS: Record<string, string> = { True: "true", False: "false", None: "null" };
const STRING_PARTS: Record<string, string> = { "\\'": "'", '"': '\\"', "\\x": "\\u00" };

/** An event's arguments, which ARE's files hold as text with the name of a Python type. */
export function decodeArguments({ event_id, action }: AreEvent): JsonObject {
  const entries = (action?.args ?? []).map((argument) => {
    try {
      return [argument.name, decode(argument)];
    } catch (cause) {
      throw new SetupError(`the argument ${argument.name} of event "${event_id}" is wrong: ${messageOf(cause)}`);
    }
  });
  return Object.fromEntries(entries);
}

/** The other way. ARE refuses an empty `str`, so that is typed as optional. */
export function encodeArguments(args: JsonObject): Argument[] {
  return Object.entries(args).map(([name, value]) => ({
    name,
    value: pythonText(value),
    value_type: value === "" ? "Optional[str]" : pythonType(value),
  }));
}

export function pythonText(value: Json): string | null {
  if (value === null || typeof value === "string") return value;
  if (typeof value === "boolean") return value ? "True" : "False";
  return JSON.stringify(value);
}

export function pythonType(value: Json): string | null {
  if (value === null) return null;
  if (typeof value === "number") return Number.isSafeInteger(value) ? "int" : "float";
  if (typeof value === "object") return Array.isArray(value) ? "list" : "dict";
  return typeof value === "string" ? "str" : "bool";
}

/** The event that a whole-value `{{id}}` or `{{id.key.key}}` names, and the keys into its result. */
function placeholderOf(value: Json): { id: string; keys: string[] } | undefined {
  const [id, ...keys] = (typeof value === "string" && PLACEHOLDER.exec(value.trim())?.[1]?.trim().split(".")) || [];
  return id === undefined ? undefined : { id, keys };
}

/** Puts results in the place of placeholders. One that cannot be filled stays as text. */
export function fillPlaceholders(args: JsonObject, resultOf: (id: string) => Json | undefined): JsonObject {
  const fill = (value: Json): Json => {
    const placeholder = placeholderOf(value);
    let found = placeholder && resultOf(placeholder.id);
    for (const key of placeholder?.keys ?? [])
      found = found && Object.hasOwn(found as object, key) ? (found as JsonObject)[key] : undefined;
    return found === undefined ? value : found;
  };
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, fill(value)]));
}

function decode({ value = null, value_type }: Argument): Json {
  const declared = value_type ?? "str";
  if (value === null || (value === "" && OPTIONAL.test(declared))) return null;
  if (placeholderOf(value)) return value;
  const type = /^(?:Optional\[|None ?\| ?)?(\w*)/.exec(declared)?.[1]?.toLowerCase();
  if (type === "str") return value;
  if (value === "None" && OPTIONAL.test(declared)) return null;
  if (type === "bool") return TRUE.test(value);
  if (type === "int" || type === "float") {
    const number = value.trim() === "" ? Number.NaN : Number(value);
    if (type === "int" ? Number.isSafeInteger(number) : Number.isFinite(number)) return number;
  } else if (type === "list" || type === "dict") {
    const parsed = toJson(JSON.parse(value.replace(PYTHON_TOKEN, asJsonToken)));
    if (pythonType(parsed) === type) return parsed;
  } else throw new Error(`its type is ${declared}, not str, int, float, bool, list or dict`);
  throw new Error(`${JSON.stringify(value.slice(0, 60))} is no ${type}`);
}

/** ARE exports the lists of scenarios written in Python as Python prints them. JSON passes through unchanged. */
function asJsonToken(token: string): string {
  return CONSTANTS[token] ?? `"${token.slice(1, -1).replace(/\\.|"/gs, (part) => STRING_PARTS[part] ?? part)}"`;
}
