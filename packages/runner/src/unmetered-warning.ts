import type { Usage } from "@are-sim/core";
import type { Played } from "./player.ts";
import type { EpisodeRow } from "./results.ts";
import type { RunEmitter } from "./run-emitter.ts";

const tokensOf = ({ inputTokens, outputTokens }: Usage): number => inputTokens + outputTokens;

/** Says once, while `run` lasts, that the budget cannot hold for an agent whose spending is not seen. */
export async function warningOfUnmetered<Result>(emitter: RunEmitter, run: () => Promise<Result>): Promise<Result> {
  const check = ({ agent, usage, usageByRole = {} }: EpisodeRow & Pick<Played, "usageByRole">): void => {
    const others = Object.values(usageByRole).reduce((sum, each) => sum + tokensOf(each), 0);
    if (agent === "oracle" || usage.costUsd !== null || tokensOf(usage) > others) return;
    emitter.off("episodeEnd", check);
    emitter.warn(`${agent} reports no usage, so its cost is unknown and --max-cost cannot hold for it`);
  };
  emitter.on("episodeEnd", check);
  return run().finally(() => emitter.off("episodeEnd", check));
}
