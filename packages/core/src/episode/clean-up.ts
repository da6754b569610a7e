import { messageOf } from "../errors.ts";
import { closeApp } from "../world/app.ts";
import type { Simulation } from "../world/simulation.ts";
import { settlesWithin } from "./deadline.ts";
import type { EpisodeOptions } from "./options.ts";
import type { Scenario } from "./scenario.ts";

/** How long a stopped agent gets to end its processes and say what it spent. */
export const WIND_DOWN_MS = 1500;
const DISPOSE_SECONDS = 30;

/** Closes the apps and disposes of the scenario. A failure is only a warning, since the verdict stands. */
export async function cleanUp(
  simulation: Simulation,
  scenario: Scenario<unknown> | undefined,
  options: EpisodeOptions,
): Promise<void> {
  const chores = simulation.apps.flatMap((app) => app[closeApp]?.bind(app) ?? []) as (() => unknown)[];
  if (scenario?.dispose) chores.push(scenario.dispose.bind(scenario));
  const { signal, timeoutSeconds = DISPOSE_SECONDS } = options;
  const limitMs = Math.max(WIND_DOWN_MS, Math.min(timeoutSeconds, DISPOSE_SECONDS) * 1000);
  for (const chore of chores) {
    const warn = (error: unknown): unknown => simulation.warn(`cleaning up failed: ${messageOf(error)}`);
    const hurry = signal && { signal, graceMs: WIND_DOWN_MS };
    if (!(await settlesWithin(Promise.resolve().then(chore).catch(warn), limitMs, hurry)))
      warn("dispose(), or the closing of an app, did not end in time");
  }
}
