import { type Agent, type EpisodeOptions, SetupError } from "@are-sim/core";
import { claudeCodeAgent } from "./claude-code/index.ts";
import { defaultAgent, reactAgent } from "./default-agent/default-agent.ts";
import { createModel, type ModelOptions } from "./models/create-model.ts";

/** What is under test, as `-a` and `-m` name it. */
export interface SubjectSpec {
  agent: string;
  model: string | null;
}

export type Subject = Pick<EpisodeOptions, "agent" | "model" | "subject" | "useStrategy">;

/** The agents whose every thought is a call to the episode's model. */
export const MODEL_LOOPS: ReadonlyMap<string, Agent> = new Map([
  ["default", defaultAgent],
  ["react", reactAgent],
]);

/** Checks that the agent can run, without spending anything. */
export async function createSubject({ agent, model }: SubjectSpec, options: ModelOptions): Promise<Subject> {
  const [, kind, argument] = /^([^:]*)(?::(.+))?$/s.exec(agent) ?? [];
  if (agent === "oracle") return {};
  const loop = MODEL_LOOPS.get(agent);
  if (loop) {
    if (!model) throw new SetupError(`-a ${agent} needs a model, such as -m anthropic/claude-sonnet-4-6`);
    if (agent === "default" && /^claude-code\b/.test(model))
      throw new SetupError(`${model} has no tool calling as a model; use -a claude-code`);
    return { agent: loop, model: createModel(model, options) };
  }
  if (kind === "claude-code")
    return { agent: claudeCodeAgent({ ...options, model: model ?? undefined, manifest: argument }), subject: agent };
  if (kind === "cmd" && argument) {
    const { commandAgent } = await import("./mcp/command-agent.ts");
    return { agent: commandAgent(argument, { model, env: options.env ?? process.env }), subject: kind };
  }
  throw new SetupError(
    `there is no agent "${agent}"; choose default, react, claude-code, claude-code:MANIFEST, cmd:COMMAND or oracle`,
  );
}
