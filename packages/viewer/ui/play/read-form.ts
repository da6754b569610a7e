import type { Json, JsonObject } from "../../src/api.ts";

function parseJson(text: string, name: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${name} is not JSON: ${(error as Error).message}`);
  }
}

export function parseObject(text: string, name: string): JsonObject {
  const value = parseJson(text.trim() || "{}", name);
  if (typeof value !== "object" || value === null || Array.isArray(value))
    throw new Error(`${name} must be a JSON object, such as {"name": 1}.`);
  return value as JsonObject;
}

/** A field that was left empty is left out. */
function entriesIn(group: Element): [string, Json][] {
  const fields = group.querySelectorAll<HTMLInputElement>(":scope > .field > [data-read]");
  return [...fields].flatMap((field): [string, Json][] => {
    const { key = "", read } = field.dataset;
    if (read === "object") return [[key, readForm(field)]];
    if (read === "list") return [[key, entriesIn(field).map(([, value]) => value)]];
    if (field.value === "") return [];
    return [
      [key, read === "text" ? field.value : read === "number" ? field.valueAsNumber : parseJson(field.value, key)],
    ];
  });
}

export const readForm = (group: Element): JsonObject => Object.fromEntries(entriesIn(group));
