import { hash } from "node:crypto";
import { type Agent, type EpisodeOptions, SetupError } from "@are-sim/core";
import { claudeCodeAgent } from "./claude-code/index.ts";
import { findClaude } from "./claude-code/installation.ts";
import { readManifest } from "./claude-code/manifest.ts";
import { defaultAgent, reactAgent, toolLoop } from "./default-agent/default-agent.ts";
import { createModel, type ModelOptions } from "./models/create-model.ts";

/** What is under test, as `-a` and `-m` name it. */
export interface SubjectSpec {
  agent: string;
  model: string | null;
}

export type Subject = Pick<EpisodeOptions, "agent" | "model" | "subject" | "useStrategy"> & {
  /** What its name does not say, and must be the same when a run is resumed. */
  identity?: string;
};

export const CUSTOM_ADDRESS = "at an address of your own";

/** The agents whose every thought is a call to the episode's model. */
export const MODEL_LOOPS: ReadonlyMap<string, Agent> = new Map([
  ["default", defaultAgent],
  ["react", reactAgent],
]);

/** Checks that the agent can run, without spending anything. */
export async function createSubject(
  { agent, model }: SubjectSpec,
  options: ModelOptions & { instructions?: string },
): Promise<Subject> {
  const [, kind, argument] = /^([^:]*)(?::(.+))?$/s.exec(agent) ?? [];
  if (agent === "oracle") return {};
  const loop = MODEL_LOOPS.get(agent);
  if (loop) {
    if (!model) throw new SetupError(`-a ${agent} needs a model, such as -m anthropic/claude-sonnet-4-6`);
    if (agent === "default" && /^claude-code\b/.test(model))
      throw new SetupError(`${model} has no tool calling as a model; use -a claude-code`);
    const created = createModel(model, options);
    return {
      agent: options.instructions ? toolLoop(agent as "default" | "react", options.instructions) : loop,
      model: created,
      identity: addressOf(created.hasCustomAddress),
    };
  }
  if (kind === "claude-code") {
    const manifest =
      argument && ` with the manifest ${hash("sha256", JSON.stringify(readManifest(argument))).slice(0, 12)}`;
    const identity = addressOf(Boolean(findClaude(options).env.ANTHROPIC_BASE_URL)) + (manifest ?? "");
    return {
      agent: claudeCodeAgent({ ...options, model: model ?? undefined, manifest: argument }),
      subject: agent,
      identity,
    };
  }
  if (kind === "cmd" && argument) {
    const { commandAgent } = await import("./mcp/command-agent.ts");
    return { agent: commandAgent(argument, { model, env: options.env ?? process.env }), subject: kind };
  }
  throw new SetupError(
    `there is no agent "${agent}"; choose default, react, claude-code, claude-code:MANIFEST, cmd:COMMAND or oracle`,
  );
}

/** Not the address itself, since a local server's port may change. */
function addressOf(isCustom = false): string {
  return isCustom ? CUSTOM_ADDRESS : "at its provider's address";
}
