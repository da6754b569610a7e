import type { Step } from "./oracle-graph.ts";

const PLACEHOLDER = /^\{\{([^{}]+)\}\}$/;

/** A step's arguments, with the results that they refer to filled in. A placeholder for an unknown id stays text. */
export function argumentsOf(
  { args }: Step,
  knows: (id: string) => boolean,
  resultOf: (id: string) => unknown,
): unknown {
  if (typeof args === "function") return args(resultOf);
  const fill = (value: unknown): unknown => {
    const [id, ...keys] = (typeof value === "string" && PLACEHOLDER.exec(value)?.[1]?.split(".")) || [];
    if (id === undefined || !knows(id)) return value;
    return keys.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], resultOf(id));
  };
  return Object.fromEntries(Object.entries(args ?? {}).map(([name, value]) => [name, fill(value)]));
}
