import * as z from "zod";

/** An argument or field that is null when it is left out. */
export function orNull<Schema extends z.ZodType>(schema: Schema): z.ZodDefault<z.ZodNullable<Schema>> {
  return schema.nullable().default(null);
}

export const text = z.string().default("");
export const optionalText = orNull(z.string());
export const optionalTexts = orNull(z.array(z.string()));
/** ARE does not check stored text, so its files can hold null for none. */
export const storedText = optionalText.transform((given) => given ?? "");
export const count = z.int().min(0);
export const offset = count.default(0).describe("How many to skip.");
export const queryInput = z.strictObject({ query: z.string() });

/** Only a record's own entries: an id such as "constructor" must find nothing. */
export function lookUp<Value>(record: Record<string, Value>, key: string): Value | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

export function requireEntry<Value>(record: Record<string, Value>, id: string, kind: string): Value {
  const found = lookUp(record, id);
  if (found === undefined) throw new Error(`there is no ${kind} with the id "${id}"`);
  return found;
}

export function mapValues<From, To>(
  record: Record<string, From>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

export interface Page<Item> {
  items: Item[];
  range: [number, number];
  total: number;
}

export function pageOf<Item>(all: readonly Item[], start: number, limit: number): Page<Item> {
  const end = Math.min(start + limit, all.length);
  return { items: all.slice(start, end), range: [start, end], total: all.length };
}

export function requireOffsetWithin(start: number, total: number, kinds: string): void {
  if (start > total) throw new Error(`the offset ${start} is past the end: there are ${total} ${kinds}`);
}
