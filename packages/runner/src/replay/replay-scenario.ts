import { type EpisodeOptions, type EpisodeResult, type ScenarioClass, SetupError, scenarioId } from "@are-sim/core";
import { StoredRun } from "../folder/stored-run.ts";
import { definitionOf, episodeSetupOf, episodesOf } from "../plan.ts";
import { replayEpisode } from "./replay-episode.ts";

/** Which episode `replayScenario` replays, and how it is judged. */
export interface ReplayOptions extends Pick<EpisodeOptions, "judge" | "signal" | "sink"> {
  /** By its place in results.json, from 1. By default the scenario's first. */
  episode?: number;
}

/**
 * Replays one episode of a run folder in memory, with no network and no key, and judges it with today's `validate()`.
 *
 * @example
 * const { status } = await replayScenario(CountToThree, "recordings/sonnet");
 */
export async function replayScenario(
  scenario: ScenarioClass,
  runFolder: string,
  { episode, judge, ...options }: ReplayOptions = {},
): Promise<EpisodeResult> {
  const recorded = new StoredRun(runFolder);
  const plan = recorded.readPlan();
  const id = scenarioId(scenario);
  const spec =
    episode === undefined
      ? [...episodesOf(plan)].find((each) => each.scenario === id)
      : recorded.episodeOf(plan, episode);
  if (spec?.scenario !== id)
    throw new SetupError(`${runFolder} has no ${episode === undefined ? "episode" : `episode ${episode}`} of ${id}`);
  return replayEpisode(
    scenario,
    { ...episodeSetupOf(plan, spec), inputs: recorded.readInputs(spec.inputs), models: judge && { judge }, ...options },
    { ...spec.agent, kind: definitionOf(plan, spec.agent.agent).kind, trace: recorded.readTraceOf(spec) },
  );
}
