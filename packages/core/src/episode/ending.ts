import { AreError, IncompleteError, inMember, messageOf, ScenarioError, Violation } from "../errors.ts";
import { type Json, toJson } from "../json.ts";
import type { Status } from "../trace.ts";
import type { Verdict } from "./scenario.ts";

/** How an episode ended. */
export interface Ending {
  status: Status;
  rationale: string;
  metrics: Record<string, number>;
  details?: Json;
  notes?: readonly string[];
  /** What was thrown, if that is how it ended. */
  cause?: unknown;
}

export function endingOfVerdict(verdict: Verdict, source: string): Ending {
  const success: unknown = verdict?.success;
  // A truthy value such as an array or an unawaited promise must never count as a pass.
  if (success !== null && typeof success !== "boolean") {
    const found = typeof verdict === "object" ? `success is ${typeof success}` : `it returned ${String(verdict)}`;
    throw inMember(
      source.replace("()", ""),
      new AreError(`${source} must return { success: true, false or null }, but ${found}`),
    );
  }
  const status = success === null ? "incomplete" : success ? "pass" : "fail";
  const ending: Ending = {
    status,
    rationale: String(verdict.rationale ?? ""),
    metrics: { ...verdict.metrics },
  };
  if (verdict.details !== undefined) ending.details = toJson(verdict.details);
  if (verdict.notes?.length) ending.notes = verdict.notes.map(String);
  return ending;
}

export function endingOfError(cause: unknown): Ending {
  const status = cause instanceof Violation ? "fail" : cause instanceof IncompleteError ? "incomplete" : "error";
  return { status, rationale: messageOf(cause), metrics: {}, cause };
}

/** Names the code that threw, unless the error is one of ours and already speaks for itself. */
export function blame(culprit: string, error: unknown): AreError {
  return error instanceof AreError ? error : new ScenarioError(culprit, error);
}
