import { createModel, createSubject, type Subject } from "@are-sim/agents";
import type { Model } from "@are-sim/core";
import type { EpisodeSpec, RunSettings } from "./plan.ts";
import { subjectLabel } from "./results.ts";

/** The agents and the judge of a run, ready to work. */
export interface Cast {
  subjectFor(spec: EpisodeSpec): Subject;
  judge: Model | undefined;
}

/** Refuses a missing key or program before anything is spent. A `given` subject takes the place of the named ones. */
export async function assembleCast(settings: RunSettings, env: NodeJS.ProcessEnv, given?: Subject): Promise<Cast> {
  const { provider, endpoint, billing, judgeModel } = settings;
  const subjects = new Map<string, Subject>();
  for (const spec of settings.subjects) {
    subjects.set(subjectLabel(spec), given ?? (await createSubject(spec, { provider, endpoint, billing, env })));
  }
  return {
    subjectFor: ({ agent }) => subjects.get(subjectLabel(agent)) as Subject,
    // Never --endpoint: that is the agent's server, which must not get the judge's key or stand in for it.
    judge:
      judgeModel === undefined
        ? undefined
        : createModel(judgeModel, { endpoint: settings.judgeEndpoint, billing, env }),
  };
}
