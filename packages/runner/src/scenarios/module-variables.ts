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
  /\b(?:const|let|var|class)\b([^=;(]*)|,\s*([\w$]+)\s*=|\bimport\s+([\w$]+)\s+from\s*["'][^"']*\.json|\bexport\s+(default)\b/g;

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
    // What has a name of its own is reported by that.
    for (const [name, line] of [...lines].sort(([a], [b]) => Number(a === "default") - Number(b === "default"))) {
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
