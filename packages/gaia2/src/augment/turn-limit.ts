import type { Agent } from "@are-sim/core";
import { overriding } from "./toolbox.ts";

/** Once the agent has ended its last turn, nothing wakes it: it would answer every stray notice, and fail for that. */
export function withinTurns(agent: Agent, turns: number): Agent {
  return (handle) => {
    let ended = 0;
    return agent(
      overriding(handle, {
        async call(name, args, options) {
          const outcome = await handle.call(name, args, options);
          if (outcome.error === undefined && handle.isReplyTool(name)) ended++;
          return outcome;
        },
        async reply(text) {
          await handle.reply(text);
          ended++;
        },
        wait: async (seconds) => (ended < turns || Number.isFinite(seconds) ? handle.wait(seconds) : []),
      }),
    );
  };
}
