import { type EpisodeResult, roleOf, type TraceRecord } from "@are-sim/core";
import type { OpenRun } from "../executor.ts";
import type { JournalEntry } from "../folder/journal.ts";
import type { EpisodeSpec } from "../plan.ts";
import type { Played } from "../player.ts";
import { hasVerdict, isTimeout } from "../results.ts";

/**
 * Whose code left an episode with no verdict. That can depend on what the agent did, so new replies for just those
 * episodes would give the agent a second chance at its worst work.
 */
export function termsOfResume(
  result: EpisodeResult,
  hasReachedJudging: boolean,
): Pick<Played, "keepsReplies" | "hasFaltered"> {
  if (hasVerdict(result)) return {};
  const { cause, rationale } = result;
  const hasHung = isTimeout(rationale) && !rationale.includes(", waiting for ");
  if (!hasReachedJudging && (hasHung || /^the agent( threw|'s command)/.test(rationale))) return { hasFaltered: true };
  const isScenarios = (cause as Error | undefined)?.name === "ScenarioError" || /^turn \d+: /.test(rationale);
  return { keepsReplies: hasReachedJudging || isScenarios };
}

/** What the next attempt at an episode goes on from. The judge is asked again, since its answer may be what failed. */
export function keptRecords(
  { plan, source, folder }: OpenRun,
  spec: EpisodeSpec,
  last: JournalEntry | undefined,
): TraceRecord[] | undefined {
  if (!last || last.isTraceCut || plan.replay || source.whyNoReplay) return undefined;
  const { keepsReplies, row } = last;
  if (!keepsReplies && !row.hasFaltered && !isTimeout(row.rationale)) return undefined;
  // An agent that broke off has no whole set of moves, so its code runs again on the same replies.
  return folder
    .readTraceOf(spec)
    .filter((record) => (record.kind === "model" ? roleOf(record) !== "judge" : keepsReplies));
}
