import { type EpisodeResult, roleOf, type TraceRecord } from "@are-sim/core";
import type { OpenRun } from "../executor.ts";
import type { JournalEntry } from "../folder/journal.ts";
import type { EpisodeSpec } from "../plan.ts";
import { hasVerdict } from "../results.ts";

/**
 * Whether it was the scenario or the judge that left an episode with no verdict. That can depend on what the agent did,
 * so new replies for just those episodes would give the agent a second chance at its worst work.
 */
export function keepsReplies(result: EpisodeResult, hasReachedJudging: boolean): boolean {
  const { cause, rationale } = result;
  const isScenarios =
    (cause as Error | undefined)?.name === "ScenarioError" && !rationale.startsWith("the agent threw");
  return !hasVerdict(result) && (hasReachedJudging || isScenarios || /^turn \d+: /.test(rationale));
}

/** What the next attempt at an episode goes on from. The judge is asked again, since its answer may be what failed. */
export function keptRecords(
  { plan, source, folder }: OpenRun,
  spec: EpisodeSpec,
  last: JournalEntry | undefined,
): TraceRecord[] | undefined {
  if (!last?.keepsReplies || plan.replay || source.whyNoReplay) return undefined;
  return folder.readTraceOf(spec).filter((record) => record.kind !== "model" || roleOf(record) !== "judge");
}
