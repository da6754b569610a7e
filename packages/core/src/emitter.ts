import { EventEmitter } from "eventemitter3";
import type { TraceRecord } from "./trace.ts";

/** The states of an episode, in their order. One that ends early goes straight to "cleaning up". */
export type Phase = "preparing" | "running" | "judging" | "cleaning up" | "done";

export interface EpisodeEvents {
  record: [TraceRecord];
  warning: [string];
  /** Before any of the user's code runs in that phase. */
  phase: [Phase];
  /** Just before a tool runs, as `App__tool`. */
  call: [name: string];
}

/**
 * Tells any number of listeners what happens in the episodes that it is given to.
 *
 * @example
 * const emitter = new EpisodeEmitter().on("call", (name) => console.log(name));
 * await runScenario(CountToThree, { emitter });
 */
export class EpisodeEmitter extends EventEmitter<EpisodeEvents> {}
