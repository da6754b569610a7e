import type { VNode } from "preact";
import type { RunSummary } from "../../src/api.ts";

const LABELS = { running: "Live", stopped: "Stopped", damaged: "Damaged" };

export function RunState({ state }: Pick<RunSummary, "state">): VNode | null {
  return state === "finished" ? null : (
    <span class={`tag ${state === "running" ? "running" : "error"}`}>{LABELS[state]}</span>
  );
}
