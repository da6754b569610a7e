import type { Env } from "@are-sim/agents";
import { createModel } from "@are-sim/agents";
import { type Cast, createJudge } from "../cast.ts";
import { RunFolder } from "../folder/run-folder.ts";
import { episodesOf, type ReplaySource, type RunSettings } from "../plan.ts";
import { replayEpisode } from "./replay-episode.ts";

/** Plays each episode from the trace that an earlier run has for it. Only a fork or a new judge needs a key. */
export function replayCast(settings: RunSettings, { path, forkAfterSteps, episode }: ReplaySource, env: Env): Cast {
  const { provider, endpoint, billing, subjects } = settings;
  const source = new RunFolder(path);
  const recorded = [...episodesOf(source.readPlan())];
  const judge = createJudge(settings, env);
  const liveNames = forkAfterSteps === undefined ? [] : subjects.flatMap(({ model }) => model ?? []);
  const models = liveNames.map((name) => createModel(name, { provider, endpoint, billing, env }));
  return {
    models,
    play(spec, scenario, options) {
      const original = recorded[(episode ?? spec.number) - 1] ?? spec;
      const model = models.find(({ name }) => name === spec.agent.model);
      const fork = model && { afterSteps: forkAfterSteps as number, model };
      return replayEpisode(
        scenario,
        { ...options, judge },
        { subject: original.agent, trace: source.readTraceOf(original), fork },
      );
    },
  };
}
