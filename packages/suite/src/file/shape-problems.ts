import { checkSchema } from "@are-sim/grading";
import type * as z from "zod";
import { nearMiss, suggestion } from "./near-miss.ts";
import { suiteSchema, taskSchema } from "./schema.ts";
import type { KeyPath } from "./yaml-source.ts";

export interface Problem {
  keys: KeyPath;
  message: string;
  /** The suite can still run. */
  isWarning?: boolean;
}

const CHECK_KEYS = new Map<unknown, string[]>(
  checkSchema.options.map(({ shape }) => [shape.type.value, Object.keys(shape)]),
);

export function isMapping(value: unknown): value is Record<string, unknown> {
  return value?.constructor === Object;
}

export function describeIssue({ code, path, message }: z.core.$ZodIssue, suite: unknown): Problem {
  const value = path.reduce<unknown>((inner, key) => (inner as Record<PropertyKey, unknown> | undefined)?.[key], suite);
  if (value === undefined) return { keys: path, message: "is missing" };
  if (value === null) return { keys: path, message: "has no value" };
  const isCheckType = code === "invalid_union" && path.at(-1) === "type" && path.at(-3) === "checks";
  if (isCheckType)
    return {
      keys: path,
      message: `unknown check type ${value}${suggestion(String(value), [...CHECK_KEYS.keys()] as string[])}`,
    };
  return { keys: path, message: message.replace(/^(Invalid input|Invalid option|Too small|Too big): /, "") };
}

/** A misspelt key is an error, since its setting would be silently lost. Any other is the author's own note. */
export function unknownKeys(suite: Record<string, unknown>): Problem[] {
  const within = (mapping: unknown, keys: KeyPath, known: readonly string[] | undefined): Problem[] => {
    if (!isMapping(mapping) || !known) return [];
    const unused = known.filter((key) => !(key in mapping));
    return Object.keys(mapping).flatMap((key) => {
      if (known.includes(key) || /^(x-|_|\$)/.test(key)) return [];
      const near = nearMiss(key, unused);
      return {
        keys: [...keys, key],
        message: near ? `unknown key; did you mean ${near}?` : "unknown key, which is ignored",
        isWarning: !near,
      };
    });
  };
  const itemsOf = (owner: unknown, key: string): unknown[] =>
    isMapping(owner) && Array.isArray(owner[key]) ? owner[key] : [];
  const inChecks = (owner: unknown, keys: KeyPath): Problem[] =>
    itemsOf(owner, "checks").flatMap((check, index) =>
      within(check, [...keys, "checks", index], CHECK_KEYS.get((check as { type?: unknown } | null)?.type)),
    );
  return [
    ...within(suite, [], Object.keys(suiteSchema.shape)),
    ...inChecks(suite, []),
    ...itemsOf(suite, "tasks").flatMap((task, index) => [
      ...within(task, ["tasks", index], Object.keys(taskSchema.shape)),
      ...inChecks(task, ["tasks", index]),
    ]),
  ];
}
