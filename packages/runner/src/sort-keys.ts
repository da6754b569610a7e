/** A replacer for `JSON.stringify`, with which the order of an object's keys makes no difference to the text. */
export function sortKeys(_key: string, value: unknown): unknown {
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value as object).sort(([a], [b]) => (a < b ? -1 : 1)));
}
