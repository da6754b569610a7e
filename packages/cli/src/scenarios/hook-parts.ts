export const DIST: string = new URL(".", import.meta.url).href;

export function isUsers(url: string): boolean {
  return url.startsWith("file:") && !url.startsWith(DIST) && !url.includes("/node_modules/");
}

/** Hooks get promises on the loader's thread, and must return none on the main one. */
export function after<Value>(value: Value | Promise<Value>, change: (value: Value) => Value): Value | Promise<Value> {
  return value instanceof Promise ? value.then(change) : change(value);
}
