import { hash } from "node:crypto";
import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import type { AgentDefinition } from "@are-sim/agents";
import { type Agent, describeIssues, SetupError, toJson } from "@are-sim/core";
import {
  type AgentChoice,
  changedAgent,
  codeVersionOf,
  functionIn,
  type NamedAgent,
  namedAgent,
} from "@are-sim/runner";
import * as z from "zod";
import { importFile } from "../scenarios/load-file.ts";
import { CONFIG_FILE, findConfig } from "./find-config.ts";

/** A config as plain JSON, for the process that has not run it. */
export interface LoadedConfig {
  /** Relative paths in it count from here. */
  folder: string;
  agents: NamedAgent[];
  runs: Record<string, Record<string, unknown> | string[]>;
}

const configShape = z.strictObject({
  agents: z.record(z.string(), z.custom<AgentChoice>()).default({}),
  runs: z.record(z.string(), z.array(z.string()).or(z.record(z.string(), z.unknown()))).default({}),
});

export async function readConfig(path: string, signal: AbortSignal): Promise<LoadedConfig> {
  const { agents, runs } = await importConfig(path, signal);
  const folder = dirname(realpathSync(path));
  const named = Object.entries(agents).map(([name, choice]) => {
    try {
      return namedAgent(name, choice, folder, () => codeOf(path, name));
    } catch (cause) {
      throw cause instanceof SetupError ? new SetupError(`${path}: ${cause.message}`) : cause;
    }
  });
  return { folder, agents: named, runs: toJson(runs) as LoadedConfig["runs"] };
}

/** A function that stands in the config itself. It is looked for in today's config, never in one that a run names. */
export async function agentInConfig(
  name: string,
  { export: key = name, code }: AgentDefinition,
  given: string | undefined,
): Promise<Agent> {
  const path = findConfig(given);
  // The hash comes first, so that no config is run for an agent that is not its own.
  if (path && codeOf(path, key) === code) return functionIn((await importConfig(path)).agents[key]) as Agent;
  const advice = "name its config with --config, or, if it was a function given to run(), go on with run({ resume })";
  throw new SetupError(
    path ? `${changedAgent(name).message}; ${advice}` : `there is no ${CONFIG_FILE} with the agent ${name}; ${advice}`,
  );
}

async function importConfig(path: string, signal?: AbortSignal): Promise<z.output<typeof configShape>> {
  const { default: config } = await importFile(path, signal);
  if (config === undefined) throw new SetupError(`${path} needs export default defineConfig({ … })`);
  const parsed = configShape.safeParse(config);
  if (parsed.error) throw new SetupError(`${path}: ${describeIssues(parsed.error)}`);
  return parsed.data;
}

function codeOf(path: string, name: string): string {
  return hash("sha256", `${codeVersionOf(realpathSync(path))} ${name}`);
}
