import type { Agent } from "../agent/agent.ts";
import type { Budget } from "../agent/budget.ts";
import type { Model, Usage } from "../model.ts";
import type { TraceEvent } from "../trace.ts";
import type { WorldOptions } from "../world/world-options.ts";
import type { Conclusion } from "./conclusion.ts";

/** Who plays an episode, with which models and within which limits. */
export interface EpisodeOptions extends WorldOptions {
  /** Run the scenario's oracle. This is the default when there is no `agent`. */
  oracle?: boolean;
  agent?: Agent;
  /** What the agent gets as `handle.model`. */
  model?: Model;
  /** What its forks get in place of `model`. */
  forkModel?: Model;
  /** What validators get as `judge`. */
  judge?: Model;
  /** How reports name what is under test. By default the model's name. */
  subject?: string;
  /** False for an agent that cannot be forked, so that the scenario's `strategy` is left out. */
  useStrategy?: boolean;
  params?: Record<string, unknown>;
  /** Used in place of calling the scenario's `captureInputs`. */
  inputs?: unknown;
  /** Model calls for the agent, and for each of its forks. */
  maxSteps?: number;
  /** In real time. */
  timeoutSeconds?: number;
  /** A time limit of its own for `validate()`. Otherwise that counts against `timeoutSeconds`. */
  judgingSeconds?: number;
  /** The times when the whole process stood still. They do not count against the limits. */
  holdUps?(): readonly { ms: number; cause: string }[];
  /** Whether Ctrl-C has come and has yet to reach `signal`. It may have ended a program that the verdict rests on. */
  hasUnheardInterrupt?(): Promise<boolean>;
  /** Whether a step moves the clock by 1 s, or by as long as it really took. */
  generationTime?: "fixed" | "measured";
  budget?: Budget;
  signal?: AbortSignal;
  /** Notes the line of each planned event, for error messages. It slows set-up a little. */
  locatesEvents?: boolean;
  /** Adds the flow's plan and the files that changed to the trace, for the viewer. */
  recordsAftermath?: boolean;
  onWarning?(message: string): void;
}

/** An episode's verdict, with what happened and what it cost. */
export interface EpisodeResult extends Conclusion {
  events: TraceEvent[];
  /** The agent's last message to the user. */
  finalMessage: string | undefined;
  /** The virtual clock when it ended. */
  endTime: number;
  usage: Usage;
  tags: readonly string[];
  artifacts: Record<string, string | Uint8Array>;
}
