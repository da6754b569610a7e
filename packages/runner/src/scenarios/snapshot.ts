import type { ModuleVariable } from "./module-variables.ts";

const MAX_VALUES = 1_000_000;

export interface Change {
  variable: ModuleVariable;
  /** The object that changed, unless the variable itself was assigned. */
  inside?: object;
  /** It looks like the filling of a cache: a first value for the variable, or new keys in a Map or in its own object. */
  isFill: boolean;
}

/** What some variables hold at one moment. It stops at a library's objects, which may keep caches of their own. */
export class Snapshot {
  size = 0;
  readonly #roots = new Map<ModuleVariable, unknown>();
  /** An object that several variables lead to counts as the first one's. */
  readonly #objects = new Map<object, { variable: ModuleVariable; contents: unknown[] }>();
  readonly #ownPrototypes = new Set<unknown>([Object.prototype, Array.prototype, null]);

  constructor(variables: readonly ModuleVariable[]) {
    for (const variable of variables) {
      const value = variable.read();
      this.#roots.set(variable, value);
      if (typeof value === "function") this.#ownPrototypes.add(value.prototype);
    }
    for (const [variable, root] of this.#roots)
      this.size += this.#walk(root, this.#objects, (object, contents) =>
        this.#objects.set(object, { variable, contents }),
      );
  }

  findChange(counts: (change: Change) => boolean = () => true): Change | undefined {
    for (const [variable, was] of this.#roots) {
      const change = !Object.is(variable.read(), was) && { variable, isFill: was === undefined || was === null };
      if (change && counts(change)) return change;
    }
    for (const [inside, { variable, contents }] of this.#objects) {
      const now = contentsOf(inside);
      if (now.length === contents.length && now.every((value, index) => Object.is(value, contents[index]))) continue;
      const isTable = inside instanceof Map || (inside === this.#roots.get(variable) && !isList(inside));
      const change = { variable, inside, isFill: isTable && keepsEntries(contents, now) };
      if (counts(change)) return change;
    }
    return undefined;
  }

  /** Whether the fields of `holder` lead to `object`. */
  isHeldBy(holder: object, object: object): boolean {
    const held = new Set<object>();
    this.#walk(contentsOf(holder), held, (each) => held.add(each));
    return held.has(object);
  }

  /** It gives the number of values that it met. */
  #walk(
    root: unknown,
    seen: { has(object: object): boolean },
    visit: (object: object, contents: unknown[]) => void,
  ): number {
    const found = Object(root) === root ? [root as object] : [];
    let size = 1;
    for (const object of found) {
      if (size >= MAX_VALUES) break;
      if (seen.has(object) || !(this.#isOpen(object) || (object === root && typeof root === "function"))) continue;
      const contents = contentsOf(object);
      visit(object, contents);
      size += contents.length;
      for (const value of contents) if (typeof value === "object" && value !== null) found.push(value);
    }
    return size;
  }

  #isOpen(object: object): boolean {
    return object instanceof Map || isList(object) || this.#ownPrototypes.has(Object.getPrototypeOf(object));
  }
}

function isList(object: object): boolean {
  return Array.isArray(object) || object instanceof Set || object instanceof Date;
}

/** For all but a list, keys and values in turn. A getter is not run. */
function contentsOf(object: object): unknown[] {
  if (object instanceof Date) return [object.getTime()];
  if (Array.isArray(object) || object instanceof Set) return [...object];
  const contents: unknown[] = [];
  if (object instanceof Map) for (const [key, value] of object) contents.push(key, value);
  else for (const key of Object.keys(object)) contents.push(key, Object.getOwnPropertyDescriptor(object, key)?.value);
  return contents;
}

function keepsEntries(before: readonly unknown[], now: readonly unknown[]): boolean {
  const entries = new Map<unknown, unknown>();
  for (let index = 0; index < now.length; index += 2) entries.set(now[index], now[index + 1]);
  return before.every(
    (value, index) =>
      index % 2 === 0 || value === undefined || value === null || Object.is(entries.get(before[index - 1]), value),
  );
}
