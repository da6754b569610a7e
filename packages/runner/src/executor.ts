import { Budget, type Json, type TraceSink } from "@are-sim/core";
import type { RunFolder } from "./folder/run-folder.ts";
import type { Lineup } from "./participants.ts";
import type { EpisodeSpec, RunPlan } from "./plan.ts";
import type { Job, Played, Player } from "./player.ts";
import type { RunEmitter } from "./run-emitter.ts";
import type { Source } from "./source.ts";

/** A run that is about to be carried out. */
export interface OpenRun {
  plan: RunPlan;
  source: Source;
  lineup: Lineup;
  /** The captured inputs that are stored under a hash. */
  inputsOf(key: string | null): Json;
  folder: RunFolder;
  emitter: RunEmitter;
  signal: AbortSignal;
}

/** How one episode reaches the run folder. */
export interface Recorder {
  /** Opens the trace. Called again, it sets the earlier attempt's trace aside. */
  begin(): TraceSink;
  /** When it returns, the episode is in the journal. */
  finish(played: Played): void;
}

export interface RunControls {
  /** Aborts when no more episodes may start. Those under way go on, until the run's own signal aborts. */
  stopped: AbortSignal;
  /** Sets how many episodes the executor holds at once. */
  setWindow(size: number): void;
}

export interface Execution {
  /** An episode that never started ends with no call to `finish`. An error stops the run. */
  play(spec: EpisodeSpec, recorder: Recorder, earlier: Job["earlier"]): Promise<void>;
  close?(): Promise<void>;
}

/** Decides on which machine a run's episodes are played. The run folder and the results stay with the run. */
export type Executor = (run: OpenRun, controls: RunControls) => Promise<Execution>;

export function onThisMachine(player: Player): Executor {
  return async ({ plan, inputsOf, folder, emitter, signal }) => {
    const budget = new Budget(plan.limits);
    return {
      async play(spec, recorder, earlier) {
        const job = { spec, inputs: inputsOf(spec.inputs), earlier };
        const link = { signal, budget, warn: emitter.warn, folder: folder.path, sink: recorder.begin() };
        recorder.finish(await player.play(job, link));
      },
    };
  };
}
