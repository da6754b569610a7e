import type { Status } from "@are-sim/core";

/** An episode's `number` is its place in its run, from 1. */
export interface EpisodeRef {
  run: string;
  number: number;
}

export interface RunList {
  /** The name of the folder that is shown. */
  folder: string;
  /** Newest first. */
  runs: RunSummary[];
  /** False in an export. */
  canPlay: boolean;
}

export type RunKind = "scenarios" | "audit" | "suite" | "benchmark" | "queue" | "queue-eval" | "replay";
export type EpisodeStatus = Status | "running" | "waiting";

export interface RunSummary {
  /** Its path within the folder that is shown, or `.` for that folder itself. */
  id: string;
  title: string;
  kind: RunKind;
  /** A `stopped` run was killed. A `damaged` one has an `error`. */
  state: "running" | "finished" | "stopped" | "damaged";
  error?: string;
  /** In ISO 8601. */
  startedAt: string;
  scenarios: string[];
  /** What was under test: a model, an agent, or both. */
  subjects: string[];
  episodes: number;
  counts: Record<EpisodeStatus, number>;
  /** The first episode that failed, or else the first that ended with no verdict. */
  firstProblem?: Pick<EpisodeSummary, "number" | "status" | "rationale">;
  /** Of all roles. `null` when a price is unknown. */
  costUsd: number | null;
  /** Some of the tokens behind the cost were guessed. */
  isEstimate: boolean;
}

/** Given back as `after`, a cursor brings only what is new. If the answer `isWhole`, it replaces what came before. */
export interface Followed {
  cursor: string;
  isWhole: boolean;
}

export interface RunView extends Followed {
  summary: RunSummary;
  /** By number. A later one replaces an earlier one of the same number. */
  episodes: EpisodeSummary[];
}

export interface EpisodeSummary {
  number: number;
  /** With its parameters. */
  scenario: string;
  subject: string;
  sample: number;
  status: EpisodeStatus;
  /** Only its start. */
  rationale: string;
  /** Episodes with the same `task` were set the same thing, so they can go side by side. */
  task: string;
  /** The agent's own, and `null` when unknown. */
  tokens: number | null;
  costUsd: number | null;
  /** Some of those tokens were guessed. */
  isEstimate: boolean;
  retries: number;
  durationMs: number;
}
