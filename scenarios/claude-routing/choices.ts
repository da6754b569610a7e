import { type AgentHandle, AgentStopped, App, type ToolDescription, type TraceEvent, tool, z } from "are-sim";
import type { Route, Target } from "./inputs.ts";

const APP = "ClaudeCode";
const NOTED = "Your choice is noted, and nothing more is needed.";

const AGENT = {
  description: "Hand a task to one of the listed agents. Do so only if the task suits its description.",
  operation: "write",
  input: z.object({
    description: z.string().describe("The task, in a few words."),
    prompt: z.string().describe("The task in full."),
    subagent_type: z.string().optional().describe("The agent's name. By default general-purpose."),
  }),
} as const;
const SKILL = {
  description: "Use one of the listed skills. If one fits the request, call this before anything else.",
  operation: "write",
  input: z.object({ skill: z.string().describe("The skill's name."), args: z.string().optional() }),
} as const;

/** The two choices, for an agent that acts through the world's tools. */
export class ClaudeCode extends App {
  @tool(AGENT)
  agent(): string {
    return NOTED;
  }

  @tool(SKILL)
  skill(): string {
    return NOTED;
  }
}

const TOOLS: ToolDescription[] = Object.entries({ Agent: AGENT, Skill: SKILL }).map(([name, { input, ...rest }]) => {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input);
  return { name, ...rest, inputSchema: inputSchema as ToolDescription["inputSchema"] };
});

/** One request to the episode's model, with the tools under Claude Code's names for them. */
export async function askModel(handle: AgentHandle): Promise<void> {
  const messages = (await handle.wait()).map(({ text }) => ({ role: "user", text }) as const);
  const reply = await handle.model.generate({ system: handle.instructions, messages, tools: TOOLS });
  for (const { name, input } of reply.toolCalls) {
    const args = argumentsIn(input);
    if (!args) throw new AgentStopped(reply.stop === "length" ? "ran out of output" : "made a malformed call");
    await handle.observe({ app: APP, tool: name, args, result: NOTED });
  }
  if (reply.text.trim()) await handle.reply(reply.text);
  if (reply.malformedCall) throw new AgentStopped("made a malformed call");
  if (reply.stop !== "end") throw new AgentStopped(reply.stop === "refusal" ? "refused" : "ran out of output");
}

function argumentsIn(input: string): object | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(input.trim() || "{}"));
  } catch {
    return undefined;
  }
}

/** The first agent or skill that was called for, under its listed name. */
export function firstPick(events: readonly TraceEvent[], routes: readonly Route[]): Target | undefined {
  const call = events.find(
    ({ type, app, tool }) => type === "AGENT" && app === APP && /^(?:agent|task|skill)$/.test(tool),
  );
  if (!call) return undefined;
  if (call.tool !== "skill")
    return { kind: "agent", name: agentMeant(String(call.args.subagent_type ?? "general-purpose"), routes) };
  const name = String(call.args.skill ?? "")
    .trim()
    .replace(/^\//, "");
  const listed = routes.filter(({ kind, line }) => kind === "skill" && line);
  const route = listed.find((each) => each.name === name) ?? listed.find(({ alias }) => alias === name);
  return { kind: "skill", name: route?.name ?? name };
}

/** When no agent has the exact name, Claude Code takes the only one that differs from it in case and separators alone. */
function agentMeant(written: string, routes: readonly Route[]): string {
  const fold = (name: string): string =>
    name
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\p{White_Space}\p{Pd}_]/gu, "");
  const agents = routes.filter(({ kind }) => kind === "agent");
  if (agents.some(({ name }) => name === written)) return written;
  const [only, another] = agents.filter(({ name, line }) => line && fold(name) === fold(written));
  return only && !another ? only.name : written;
}
