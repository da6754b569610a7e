import type { Env } from "@are-sim/agents";
import { createModel, createSubject, isRedirected, type Subject, withMovesRecorded } from "@are-sim/agents";
import {
  type EpisodeOptions,
  type EpisodeResult,
  type Model,
  merged,
  runEpisode,
  type ScenarioClass,
} from "@are-sim/core";
import type { RunFolder } from "./folder/run-folder.ts";
import type { EpisodeSpec, RunSettings } from "./plan.ts";
import { subjectLabel } from "./results.ts";

/** The agents and the judge of a run, ready to work. */
export interface Cast {
  /** The models under test, one for each subject that calls one through are-sim. */
  models: readonly Pick<Model, "priceOf" | "hasCustomAddress">[];
  /** By subject. */
  identities?: Record<string, string | undefined>;
  /** The other players that are reached at an address of the user's own, and not at their provider's. */
  redirected?: readonly string[];
  play(spec: EpisodeSpec, scenario: ScenarioClass, options: EpisodeOptions, folder: RunFolder): Promise<EpisodeResult>;
}

/** Refuses a missing key or program before anything is spent. A `given` subject takes the place of the named ones. */
export async function assembleCast(settings: RunSettings, env: Env, given?: Subject): Promise<Cast> {
  const { provider, endpoint, billing } = settings;
  const subjects = new Map<string, Subject>();
  for (const spec of settings.subjects) {
    const subject = given ?? (await createSubject(spec, { provider, endpoint, billing, env }));
    subjects.set(
      subjectLabel(spec),
      subject.agent && !subject.model ? { ...subject, agent: withMovesRecorded(subject.agent) } : subject,
    );
  }
  const judge = createJudge(settings, env);
  return {
    models: [...subjects.values()].flatMap(({ model }) => model ?? []),
    identities: Object.fromEntries(Array.from(subjects, ([label, { identity }]) => [label, identity])),
    redirected: redirectedJudge(settings, env),
    play: ({ agent }, scenario, options) =>
      runEpisode(scenario, merged(options, { judge, ...subjects.get(subjectLabel(agent)) })),
  };
}

/** Never on --endpoint: that is the agent's server, which must not get the judge's key or stand in for it. */
export function createJudge({ judgeModel, judgeEndpoint, billing }: RunSettings, env: Env): Model | undefined {
  return judgeModel === undefined ? undefined : createModel(judgeModel, { endpoint: judgeEndpoint, billing, env });
}

export function redirectedJudge({ judgeModel, judgeEndpoint, billing }: RunSettings, env: Env): string[] {
  return judgeModel && isRedirected(judgeModel, { endpoint: judgeEndpoint, billing, env }) ? ["the judge"] : [];
}
