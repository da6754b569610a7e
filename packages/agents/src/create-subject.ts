import { type EpisodeOptions, SetupError } from "@are-sim/core";
import { defaultAgent, reactAgent } from "./default-agent/default-agent.ts";
import { createModel, type ModelOptions } from "./models/create-model.ts";

/** What is under test, as `-a` and `-m` name it. */
export interface SubjectSpec {
  agent: string;
  model: string | null;
}

export type Subject = Pick<EpisodeOptions, "agent" | "model" | "subject" | "useStrategy">;

/** Checks that the agent can run, without spending anything. */
export async function createSubject({ agent, model }: SubjectSpec, options: ModelOptions): Promise<Subject> {
  if (agent === "oracle") return {};
  if (agent === "default" || agent === "react") {
    if (!model) throw new SetupError(`-a ${agent} needs a model, such as -m anthropic/claude-sonnet-4-6`);
    return { agent: agent === "default" ? defaultAgent : reactAgent, model: createModel(model, options) };
  }
  throw new SetupError(`there is no agent "${agent}"; choose default, react or oracle`);
}
