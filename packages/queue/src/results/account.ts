import { type Billing, turnsIn } from "@are-sim/agents";
import { type Attempt, usageOf } from "../task/attempts.ts";
import type { TaskEnding } from "../task/ending.ts";
import type { TaskType } from "../task/note.ts";

export interface TaskConclusion {
  ending: TaskEnding;
  /** Why it failed. */
  reason: string;
  /** The attempt whose words are the deliverable. */
  attempt?: Attempt;
}

/** A done-note's frontmatter. The figures cover all attempts. */
export interface Account {
  status: "done" | "failed";
  ending: TaskEnding;
  type: TaskType | null;
  model: string | null;
  cost_usd: number | null;
  billing: Billing;
  turns: number;
  duration_s: number;
  attempts: number;
  finished: string;
}

export function accountOf(
  { ending }: TaskConclusion,
  attempts: readonly Attempt[],
  type: TaskType | undefined,
  billing: Billing,
): Account {
  const total = (of: (attempt: Attempt) => number): number => attempts.reduce((sum, attempt) => sum + of(attempt), 0);
  const { costUsd } = usageOf(attempts);
  return {
    status: ending === "completed" ? "done" : "failed",
    ending,
    type: type ?? null,
    model: attempts.findLast(({ model }) => model)?.model ?? null,
    cost_usd: costUsd === null ? null : Number(costUsd.toFixed(6)),
    billing,
    turns: total(({ trace, usage }) => turnsIn(trace, usage.requests)),
    duration_s: Number((total(({ row }) => row?.durationMs ?? 0) / 1000).toFixed(1)),
    attempts: attempts.length,
    finished: new Date().toISOString(),
  };
}
