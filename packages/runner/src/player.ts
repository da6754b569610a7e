import {
  type Budget,
  type EpisodeEmitter,
  type EpisodeResult,
  type EpisodeSetup,
  emptyUsage,
  type Json,
  type ScenarioClass,
  type TraceRecord,
  type TraceSink,
  type Usage,
} from "@are-sim/core";
import type { EpisodeSpec } from "./plan.ts";
import type { EpisodeRow } from "./results.ts";

/** An episode to play, as plain JSON. */
export interface Job {
  spec: EpisodeSpec;
  inputs: Json;
  /** The records of an attempt that was cut off. What they hold is not paid for or done again. */
  earlier?: readonly TraceRecord[];
}

/** What came of an episode, wherever it ran. */
export interface Played
  extends Pick<
      EpisodeRow,
      "briefing" | "status" | "rationale" | "metrics" | "notes" | "details" | "tags" | "usage" | "durationMs"
    >,
    Pick<EpisodeResult, "artifacts" | "usageByRole"> {
  finalMessage?: string;
  /** The scenario's own code wrote that message. */
  isAuthored?: boolean;
  endTime?: number;
  /** Why no more episodes may start: the budget, or a provider's quota, is spent. */
  exhaustion?: string;
  /** It ended because the disk of the machine that played it failed. */
  isDiskFault?: boolean;
  /** The scenario or the judge failed on what the agent had done, so a resume must not let the agent try again. */
  keepsReplies?: boolean;
  /** Code that may be the agent's own threw, hung or crashed. */
  hasFaltered?: boolean;
  /** What attempts spent that died before this one. */
  lostUsage?: Usage;
}

export function withoutVerdict(status: "incomplete" | "error", rationale: string, usage = emptyUsage()): Played {
  return { status, rationale, usage, metrics: {}, tags: [], durationMs: 0, artifacts: {} };
}

/** An episode's ties to its run. */
export interface Link {
  signal: AbortSignal;
  budget: Budget;
  /** It gets no verdict record, which is made from `Played`. A second start record begins a new attempt. */
  sink: TraceSink;
  warn(message: string): void;
  /** Where the episode may keep files of its own. */
  folder: string;
  emitter?: EpisodeEmitter;
  /** Told when the scenario and the agent have loaded. What it gives stands around each call. */
  watch?(scenario: ScenarioClass): EpisodeSetup["aroundCall"];
  /** Gets the result before a scenario's `dispose()` runs, in case that never returns. */
  onJudged?(played: Played): void;
}

/** Plays the episodes of one run, in this process or in child processes. It rejects for a mistake in set-up. */
export interface Player {
  play(job: Job, link: Link): Promise<Played>;
  /** Loads the episode's agent. */
  checkAgent(job: Job, signal: AbortSignal): Promise<void>;
  /** Builds the episode's world as an agent would meet it, and stops there. */
  checkSetUp(job: Job, signal: AbortSignal): Promise<void>;
}
