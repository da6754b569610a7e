import type { EpisodeEmitter } from "../emitter.ts";
import type { TraceEvent, TraceRecord, TraceSink } from "../trace.ts";

export interface WorldOptions {
  /** Fixes ids and chance. By default 0. */
  seed?: number;
  /** Gets each record as it happens. */
  sink?: TraceSink;
  emitter?: EpisodeEmitter;
  onWarning?(message: string): void;
  /** An earlier trace, whose results stand in for live tools. */
  replay?: readonly TraceRecord[];
  /** Once `replay` is used up, live tools really run. Otherwise that is an error. */
  goesLive?: boolean;
  /** Asked before each write of the oracle or the agent. If it says so, the call is skipped, to test a validator. */
  dropsWrite?(call: TraceEvent): boolean;
}
