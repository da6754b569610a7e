import type { Fields } from "./yaml-fields.ts";

/** The tools that Claude Code has without any MCP server. */
export const BUILT_IN_TOOLS: ReadonlySet<string> = new Set(
  `Agent Artifact AskUserQuestion Bash CronCreate CronDelete CronList Edit EndConversation EnterPlanMode EnterWorktree
  ExitPlanMode ExitWorktree Glob Grep ListAgents ListMcpResourcesTool LSP Monitor NotebookEdit PowerShell
  PushNotification Read ReadMcpResourceDirTool ReadMcpResourceTool ReadNotifications RefreshMcpTools RemoteTrigger
  ReportFindings ScheduleWakeup SendFeedback SendMessage SendUserFile ShareOnboardingGuide Skill SubagentHandback
  TaskCreate TaskGet TaskList TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers WebFetch WebSearch Workflow
  Write`.split(/\s+/),
);

/** Names that earlier versions had. Listing one does nothing. */
export const RETIRED_TOOLS: ReadonlySet<string> = new Set(
  "BashOutput LS MultiEdit NotebookRead SlashCommand TaskOutput TeamCreate TeamDelete TodoRead".split(" "),
);

const RENAMED = new Map([
  ["Task", "Agent"],
  ["KillShell", "TaskStop"],
  ["KillBash", "TaskStop"],
]);
const MEMORY_SCOPES: readonly unknown[] = ["user", "project", "local"];
const MEMORY_TOOLS = ["Read", "Write", "Edit"];

/** What an agent really gets: every tool of its session but some, or only those listed. */
export type EffectiveTools = { all: true; except: string[] } | { all: false; only: string[] };

/** Commas and spaces both separate tools, except inside parentheses. A value that is not text lists nothing. */
export function splitTools(value: unknown): string[] {
  const texts = (Array.isArray(value) ? value : [value]).filter((item) => typeof item === "string");
  return texts.flatMap((text) => text.match(/(?:\([^)]*\)?|[^\s,(])+/g) ?? []);
}

/** `Bash(git log:*)` grants Bash, and `Task` grants Agent. */
export function toolName(entry: string): string {
  const name = /^([^(]+)\(/.exec(entry)?.[1] ?? entry;
  return entry.includes("(") && !entry.endsWith(")") ? entry : (RENAMED.get(name) ?? name);
}

/** Whether it is built in, or could be an MCP server's. */
export function isKnownTool(name: string): boolean {
  return BUILT_IN_TOOLS.has(name) || name.startsWith("mcp__");
}

export function effectiveTools(declared: readonly string[] | null, fields: Fields): EffectiveTools {
  const denied = new Set(splitTools(fields.disallowedTools).map(toolName).filter(isKnownTool));
  if (!declared || declared.includes("*")) return { all: true, except: [...denied] };
  const isDenied = (name: string): boolean => {
    const server = name.split("__", 2).join("__");
    return denied.has(name) || denied.has(server) || denied.has(`${server}__*`);
  };
  const granted = [...declared.map(toolName), ...(MEMORY_SCOPES.includes(fields.memory) ? MEMORY_TOOLS : [])];
  return { all: false, only: [...new Set(granted)].filter((name) => isKnownTool(name) && !isDenied(name)) };
}
