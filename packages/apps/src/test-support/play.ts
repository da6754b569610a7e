import { runEpisode, Scenario } from "@are-sim/core";

export const START_TIME = 1_728_975_600;

/** Runs an episode of these apps, and returns its result. It rejects if the agent or the flow throws. */
export async function play(apps, { agent = undefined, flow = (_flow) => {} }) {
  class Played extends Scenario {
    startTime = START_TIME;
    initAndPopulateApps() {
      return apps;
    }
    buildEventsFlow(planned) {
      flow(planned);
    }
    validate() {
      return { success: true };
    }
  }
  const result = await runEpisode(Played, { agent, maxSteps: 10_000 });
  if (result.status !== "pass") throw new Error(`${result.status}: ${result.rationale}`);
  return result;
}
