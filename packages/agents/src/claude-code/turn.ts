import { type AgentHandle, AgentStopped, ExhaustedError, type TraceRecord } from "@are-sim/core";
import type { Billing } from "./billing.ts";
import { type ClaudeOutcome, errorFor, explainLogin } from "./outcome.ts";

const OUTCOME_NOTE = "claude_code_outcome";

/** Claude Code sends its first request before are-sim could refuse it. */
export function requireFunds(costUsd: number): number {
  if (costUsd <= 0) throw new ExhaustedError("the budget is spent (--max-cost)");
  return costUsd;
}

/** Records how a turn ended, passes the model's last words to the user, and throws unless it completed. */
export async function closeTurn(
  handle: AgentHandle,
  outcome: ClaudeOutcome,
  billing: Billing,
  { sendsText = true } = {},
): Promise<void> {
  const { text, ...account } = outcome;
  handle.record(OUTCOME_NOTE, { ...account, billing });
  const error = errorFor(explainLogin(outcome, billing));
  if (sendsText && text.trim() && (!error || error instanceof AgentStopped)) await handle.reply(text);
  if (error) throw error;
}

/** Claude Code's own count, which leaves out its subagents. For another agent, or one that was cut off, its `requests`. */
export function turnsIn(trace: readonly TraceRecord[], requests: number): number {
  const note = trace.findLast((record) => record.kind === "note" && record.name === OUTCOME_NOTE);
  return (note?.kind === "note" && (note.data as { turns: number }).turns) || requests;
}
