import { hash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import {
  type AgentDefinition,
  FUNCTION,
  GUESTS,
  isBuiltInAgent,
  type ModelSettings,
  providerOptionsShape,
  REASONING_EFFORTS,
  type SubjectSpec,
  unknownAgent,
} from "@are-sim/agents";
import { type Agent, describeIssues, SetupError } from "@are-sim/core";
import * as z from "zod";
import type { RunSettings } from "./plan.ts";
import { subjectLabel } from "./results.ts";
import { codeVersionOf } from "./scenarios/code-version.ts";

/** An agent with a model, instructions or model settings of its own. */
export interface AgentVariant extends ModelSettings {
  /** A function, or whatever `-a` takes. By default `default`. */
  agent?: Agent | string;
  /** As `-m` takes it. Without one, the agent runs with each of the run's models. */
  model?: string;
  /** Added to the agent's system prompt, after the scenario's own instructions. */
  instructions?: string;
}

/** A function, a variant, or whatever `-a` takes, such as `./agent.ts#careful` or `claude-code`. */
export type AgentChoice = Agent | string | AgentVariant;

export interface NamedAgent {
  name: string;
  definition: AgentDefinition;
  model?: string;
}

const AGENT_FILE = /^(?<path>.+\.m?[jt]s)(?:#(?<name>[^#/]+))?$/s;

const variantShape = z.strictObject({
  agent: z.union([z.string(), z.custom<Agent>((value) => typeof value === "function")]).optional(),
  model: z.string("must be a name; a model of the AI SDK gets one under models").min(1).optional(),
  headers: z.never("belong to a model, so give them under models").optional(),
  providerOptions: providerOptionsShape.optional(),
  instructions: z.string().optional(),
  temperature: z.number().min(0).optional(),
  reasoningEffort: z.enum(REASONING_EFFORTS).optional(),
  maxOutputTokens: z.int().min(1).optional(),
});

/** Whether `-a` says what the agent is, and so needs no config. */
export function isSelfEvident(agent: string): boolean {
  return isBuiltInAgent(agent) || AGENT_FILE.test(agent);
}

export function functionIn(choice: AgentChoice | undefined): Agent | undefined {
  const agent = typeof choice === "object" ? choice.agent : choice;
  return typeof agent === "function" ? agent : undefined;
}

/** Paths count from `folder`. `codeOf` gives the version of a function that is given as it is, and has no file to hash. */
export function namedAgent(
  name: string,
  choice: AgentChoice,
  folder: string,
  codeOf: (agent: Agent) => string,
): NamedAgent {
  const parsed = variantShape.safeParse(typeof choice === "object" ? choice : { agent: choice ?? null });
  if (parsed.error) throw new SetupError(`the agent "${name}" is wrong: ${describeIssues(parsed.error)}`);
  const { agent = "default", model, instructions, ...settings } = parsed.data;
  // Reports and replays would take it for the agent whose name it has.
  if ((isBuiltInAgent(name) || GUESTS.has(name)) && agent !== name)
    throw new SetupError(`"${name}" is a built-in agent; give yours another name`);
  if (agent === "oracle" && name !== agent)
    throw new SetupError(`the oracle cannot have another name, such as "${name}"`);
  const base =
    typeof agent === "function" ? { kind: FUNCTION, code: codeOf(agent), export: name } : definitionFor(agent, folder);
  return { name, model, definition: { ...base, instructions, settings } };
}

function definitionFor(agent: string, folder: string): AgentDefinition {
  if (isBuiltInAgent(agent)) return { kind: agent };
  const { path, name = "default" } = AGENT_FILE.exec(agent)?.groups ?? {};
  if (path === undefined) throw unknownAgent(agent);
  if (!existsSync(resolve(folder, path))) throw new SetupError(`there is no file ${path}`);
  const file = realpathSync(resolve(folder, path));
  return { kind: FUNCTION, file, export: name, code: agentCodeOf(file, name) };
}

function agentCodeOf(file: string, name: string): string {
  return hash("sha256", `${codeVersionOf(file)} ${name}`);
}

/** The function that a plan names by its file. It is refused if the code is no longer that of the plan. */
export async function agentInFile(
  name: string,
  { file = "", export: exported = "default", code }: AgentDefinition,
  importFile: (file: string) => Promise<Record<string, unknown>>,
): Promise<Agent> {
  if (!existsSync(file)) throw new SetupError(`${file}, which holds the agent ${name}, is gone`);
  if (agentCodeOf(file, exported) !== code) throw changedAgent(name);
  const module = await importFile(file);
  if (typeof module[exported] === "function") return module[exported] as Agent;
  const others = Object.keys(module).filter((each) => typeof module[each] === "function");
  const what = exported === "default" ? "no default export" : `no export "${exported}"`;
  const advice = others.length > 0 ? `; name one after a #: ${others.join(", ")}` : "";
  throw new SetupError(`${file} has ${what} that is a function${advice}`);
}

export function changedAgent(name: string): SetupError {
  return new SetupError(
    `the code of the agent ${name} has changed since this run began; restore it, or start a new run`,
  );
}

/** Each agent with each model, unless it has its own. An agent's own settings win over the run's. */
export function subjectsOf(
  named: readonly NamedAgent[],
  models: readonly string[],
  settings: ModelSettings,
): Pick<RunSettings, "subjects" | "agents"> {
  const subjects = new Map<string, SubjectSpec>();
  const agents = new Map<string, AgentDefinition>();
  const given = (all: object = {}): object =>
    Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
  for (const { name, definition, model: own } of named) {
    const isOracle = definition.kind === "oracle";
    for (const model of own ? [own] : isOracle || models.length === 0 ? [null] : models) {
      const label = subjectLabel({ agent: name, model });
      if (subjects.has(label)) throw new SetupError(`two subjects are named ${label}`);
      subjects.set(label, { agent: name, model });
    }
    agents.set(name, { ...definition, settings: { ...given(settings), ...given(definition.settings) } });
  }
  const unused = models.find((model) => ![...subjects.values()].some((subject) => subject.model === model));
  if (unused === undefined) return { subjects: [...subjects.values()], agents: Object.fromEntries(agents) };
  throw new SetupError(
    named.every(({ definition }) => definition.kind === "oracle")
      ? "the oracle uses no model; leave out -m or -a"
      : `each agent has its own model, so none would use ${unused}`,
  );
}
