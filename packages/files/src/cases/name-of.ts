import { parseJson } from "../parse-json.ts";
import { quoted } from "./data-row.ts";

/** The id and tags of a row. It throws an `Error` if either has the wrong form. */
export function nameOf({ id, tags }: Record<string, unknown>): { id: string | undefined; tags: string[] } {
  const names = listOf(tags ?? []).map((tag) => wordOf(tag, "a tag"));
  return { id: wordOf(id ?? "", "the id") || undefined, tags: [...new Set(names.filter(Boolean))] };
}

function wordOf(value: unknown, what: string): string {
  if (typeof value === "string") return value.trim();
  if (typeof value !== "number") throw new Error(`${what} must be text or a number, not ${quoted(value)}`);
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER)
    throw new Error(`${what} has more digits than a number can keep, and reads as ${value}; put it in quotes`);
  return String(value);
}

function listOf(tags: unknown): unknown[] {
  if (Array.isArray(tags)) return tags;
  if (typeof tags !== "string") return [tags];
  if (!tags.trimStart().startsWith("[")) return tags.split(/[,;\n]/);
  try {
    return parseJson(tags) as unknown[];
  } catch (cause) {
    throw new Error(`the tags ${quoted(tags)} are not a JSON list; write ["a", "b"], or a, b`, { cause });
  }
}
