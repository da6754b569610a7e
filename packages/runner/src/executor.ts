import { Budget, type EpisodeResult, type TraceSink, type Usage } from "@are-sim/core";
import type { EpisodeSpec } from "./plan.ts";
import { playEpisode } from "./play-episode.ts";
import type { PreparedCase } from "./prepare.ts";
import type { EpisodeRow } from "./results.ts";
import type { RunParts } from "./run.ts";
import { inScenario } from "./source-location.ts";

/** What came of an episode, wherever it ran. */
export interface Played
  extends Pick<EpisodeRow, "status" | "rationale" | "metrics" | "notes" | "details" | "tags" | "usage" | "durationMs">,
    Pick<EpisodeResult, "artifacts" | "finalMessage"> {
  /** Why no more episodes may start: the budget, or a provider's quota, is spent. */
  exhaustion?: string;
  /** What attempts spent that died before this one. */
  lostUsage?: Usage;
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
  play(spec: EpisodeSpec, recorder: Recorder): Promise<void>;
  close?(): Promise<void>;
}

/** Decides where a run's episodes are played. The run folder, the journal and the results stay with the run. */
export type Executor = (run: RunParts, controls: RunControls) => Promise<Execution>;

export const inProcess: Executor = async ({ plan, cases, cast, folder, observer, signal }) => {
  const byFingerprint = new Map(cases.map((prepared) => [prepared.testCase.fingerprint, prepared]));
  const budget = new Budget(plan.limits);
  const onWarning = (message: string): void => observer.onWarning(message);
  return {
    async play(spec, recorder) {
      const { scenario, inputs } = byFingerprint.get(spec.fingerprint) as PreparedCase;
      const options = { inputs, budget, signal, onWarning, sink: recorder.begin() };
      const played = await playEpisode({ plan, cast, folder }, spec, scenario, options).catch((error) => {
        throw inScenario(error, spec.source);
      });
      recorder.finish(played);
    },
  };
};
