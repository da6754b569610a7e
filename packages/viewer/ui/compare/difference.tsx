import type { VNode } from "preact";
import type { Step, TraceRecord } from "../../src/api.ts";
import type { Episode } from "../episode/episode.ts";
import { useRecord } from "../episode/step-details.tsx";
import { ValueDiff } from "../episode/value-diff.tsx";
import { Part } from "../parts/layout.tsx";

const callIn = (record: TraceRecord): object =>
  record.kind === "event" ? { arguments: record.args, result: record.result, error: record.error } : record;

/** How two calls of one tool differ. */
export function Difference({ a, b }: Record<"a" | "b", [Episode, Step]>): VNode | null {
  const [first, second] = [useRecord(...a).data, useRecord(...b).data];
  if (!first || !second) return null;
  return (
    <div class="card">
      <Part title="From A (−) to B (+)">
        <ValueDiff before={callIn(first)} after={callIn(second)} />
      </Part>
    </div>
  );
}
