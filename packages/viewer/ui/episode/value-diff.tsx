import type { VNode } from "preact";
import { Diff } from "../parts/diff.tsx";

function sortingKeys(_: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)));
}

const linesOf = (value: unknown): string => `${JSON.stringify(value, sortingKeys, 2)}\n`;

/** Keys are put in one order, so that only values differ. */
export function ValueDiff({ before, after }: { before: unknown; after: unknown }): VNode {
  return <Diff before={linesOf(before)} after={linesOf(after)} />;
}
