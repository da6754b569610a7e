import { runEpisode } from "@are-sim/core";
import { world } from "../../../../../test-support/worlds.ts";

/** Lets an agent loose on a sandbox for one episode, and returns what the agent returned. */
export async function inEpisode(sandbox, act) {
  let returned;
  const scenario = world(undefined, {
    initAndPopulateApps() {
      return [this.ui, sandbox];
    },
  });
  const result = await runEpisode(scenario, { agent: async (handle) => (returned = await act(handle)) });
  if (result.status === "error") throw new Error(result.rationale);
  return returned;
}
