import type { AgentDefinition, Env, ModelAccess } from "@are-sim/agents";
import { type Agent, SetupError } from "@are-sim/core";
import {
  agentInFile,
  type GuestLine,
  type Host,
  type RunEmitter,
  type RunPlan,
  SCENARIOS,
  type Source,
} from "@are-sim/runner";
import { agentInConfig, modelInConfig } from "../config/read-config.ts";
import { importFile } from "../scenarios/load-file.ts";
import { commandScenarios, type ScenarioPlaces } from "../scenarios/scenario-source.ts";
import type { Perform } from "./tasks.ts";

/** What a command's own flags add to a host. Its child processes get the same. */
export interface HostOptions extends ScenarioPlaces {
  /** The config that `--config` names. */
  config?: string;
  trustsSuites?: boolean;
  /** By default the process's own. */
  env?: Env;
}

interface HostParts extends HostOptions {
  env: Env;
  emitter: RunEmitter;
  line: GuestLine;
  perform: Perform;
}

/** The registered sources, by id. Each loads on demand. */
const SOURCES = new Map<string, (plan: RunPlan, parts: HostParts) => Promise<Source>>([
  [SCENARIOS, async (_plan, parts) => commandScenarios(parts.perform, parts)],
  [
    "suite",
    async (plan, { env, trustsSuites }) =>
      (await import("@are-sim/suite")).openSuiteSource(plan, { env, isTrusted: trustsSuites }),
  ],
  ["benchmark", async (plan) => (await import("@are-sim/gaia2")).openBenchmarkSource(plan)],
  ["queue-eval", async (plan, parts) => (await import("@are-sim/queue")).openEvalSource(plan, parts)],
  ["queue", async () => Promise.reject(new SetupError((await import("@are-sim/queue")).WHY_NOT_REOPENED))],
]);

export function hostOf(parts: HostParts): Host {
  const agents = new Map<string, Promise<Agent>>();
  const models = new Map<string, Promise<ModelAccess>>();
  return {
    env: parts.env,
    openSource(plan) {
      const open = SOURCES.get(plan.source.id);
      if (!open)
        throw new SetupError(`the run's cases come from "${plan.source.id}", which this are-sim does not know`);
      return open(plan, parts);
    },
    loadAgent(name, definition) {
      const key = `${definition.kind} ${definition.code}`;
      if (!agents.has(key)) agents.set(key, loadAgent(name, definition, parts));
      return agents.get(key) as Promise<Agent>;
    },
    loadModel(name, definition) {
      const key = JSON.stringify([name, definition]);
      if (!models.has(key)) models.set(key, modelInConfig(name, definition, parts.config));
      return models.get(key) as Promise<ModelAccess>;
    },
  };
}

async function loadAgent(name: string, definition: AgentDefinition, { line, config }: HostParts): Promise<Agent> {
  if (definition.kind === "mcp") return (await import("./mcp-guest.ts")).mcpGuest(definition.options, line);
  if (definition.kind === "human") return (await import("@are-sim/viewer")).personAgent(line);
  return definition.file === undefined
    ? agentInConfig(name, definition, config)
    : agentInFile(name, definition, importFile);
}
