import { placeOf } from "../source-location.ts";

/** A variable at the top of a user's module, which every episode in the process shares. */
export interface ModuleVariable {
  name: string;
  /** As ` (file:line)`. */
  place: string;
  read(): unknown;
}

/** The global through which a module hands over a way to read its variables. The loader's hook spells it too. */
const EXPOSE = Symbol.for("are-sim.exposeVariables");
/** It finds more than the top's variables. The module itself then tells which names it knows. */
const DECLARATION =
  /\b(?:const|let|var|class)\b([^=;(]*)|,\s*([\w$]+)\s*=|\bimport\s+([\w$]+)\s+from\s*["'][^"']*\.json/g;
const MAX_VALUES = 1_000_000;

const readers = new Map<string, (name: string) => unknown>();

export function collectModuleVariables(): void {
  Object.defineProperty(globalThis, EXPOSE, { value: readers.set.bind(readers) });
}

export function variablesOf(modules: Iterable<{ file: string; text: string }>): ModuleVariable[] {
  const variables: ModuleVariable[] = [];
  for (const { file, text } of modules) {
    const reader = readers.get(file);
    if (!reader) continue;
    const lines = new Map<string, number>();
    for (const [index, line] of text.split("\n").entries())
      for (const [, ...parts] of line.matchAll(DECLARATION))
        for (const name of parts.join(" ").match(/[A-Za-z_$][\w$]*/g) ?? [])
          if (!lines.has(name)) lines.set(name, index + 1);
    for (const [name, line] of lines) {
      try {
        const value = reader(name);
        if (name in globalThis && value === Reflect.get(globalThis, name)) continue;
        variables.push({ name, place: placeOf(file, line), read: () => reader(name) });
      } catch {
        // It is a local variable, a type or a keyword.
      }
    }
  }
  return variables;
}

/** What some variables hold at one moment. It stops at a library's objects, which may keep caches of their own. */
export class Snapshot {
  readonly #values = new Map<ModuleVariable, unknown[]>();
  readonly #ownPrototypes = new Set<unknown>([Object.prototype, Array.prototype, null]);
  size = 0;

  constructor(all: readonly ModuleVariable[], watched: readonly ModuleVariable[] = all) {
    for (const { read } of all) {
      const value = read();
      if (typeof value === "function") this.#ownPrototypes.add(value.prototype);
    }
    for (const variable of watched) {
      const values = this.#valuesIn(variable);
      this.#values.set(variable, values);
      this.size += values.length;
    }
  }

  findChanged(): ModuleVariable | undefined {
    for (const [variable, before] of this.#values) {
      const now = this.#valuesIn(variable);
      if (now.length !== before.length || now.some((value, index) => !Object.is(value, before[index]))) return variable;
    }
    return undefined;
  }

  #valuesIn({ read }: ModuleVariable): unknown[] {
    const values = [read()];
    const seen = new Set<unknown>();
    for (let index = 0; index < values.length && values.length < MAX_VALUES; index++) {
      const value = values[index];
      if (Object(value) !== value || seen.has(value)) continue;
      seen.add(value);
      if (value instanceof Map || value instanceof Set) for (const entry of value.entries()) values.push(...entry);
      else if (value instanceof Date) values.push(value.getTime());
      else if (index === 0 && typeof value === "function") pushFields(value, values);
      else if (this.#ownPrototypes.has(Object.getPrototypeOf(value))) pushFields(value as object, values);
    }
    return values;
  }
}

/** A getter is not run. */
function pushFields(owner: object, values: unknown[]): void {
  for (const key of Object.keys(owner)) values.push(key, Object.getOwnPropertyDescriptor(owner, key)?.value);
}
