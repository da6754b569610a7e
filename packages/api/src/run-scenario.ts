import { defaultAgent } from "@are-sim/agents";
import { type EpisodeOptions, type EpisodeResult, runEpisode, type ScenarioClass } from "@are-sim/core";

/**
 * Runs one episode in memory: with the `agent` if there is one, with the default agent if there is only a `model`,
 * and otherwise with the scenario's oracle. It rejects only for a mistake in set-up.
 *
 * @example
 * const { status, rationale } = await runScenario(CountToThree, { oracle: true });
 */
export function runScenario(scenario: ScenarioClass, options: EpisodeOptions = {}): Promise<EpisodeResult> {
  const needsAgent = options.model && !options.agent && !options.oracle;
  return runEpisode(scenario, needsAgent ? { ...options, agent: defaultAgent } : options);
}
