import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { JsonObject } from "@are-sim/core";
import type { Env } from "../env.ts";
import type { ScratchFolder } from "../process/scratch-folder.ts";
import type { ClaudeInstallation } from "./installation.ts";

export interface Launch {
  installation: ClaudeInstallation;
  model?: string;
  /** In place of Claude Code's own. */
  systemPrompt?: string;
  appendedPrompt?: string;
  /** The JSON of `--mcp-config`. All the tools of its servers are allowed. */
  mcpConfig?: string;
  outputSchema?: JsonObject;
  /** For each prompt. */
  maxTurns?: number;
  maxCostUsd?: number;
  /** Works in a folder with Claude Code's own tools, instead of sealed off from the host. */
  folder?: FolderAccess;
}

interface FolderAccess {
  path: string;
  /** The temporary folder that holds it. */
  scratch: string;
  /** The only tools that exist. An entry may be a rule, such as `Bash(git log:*)`. */
  allowedTools: readonly string[];
  disallowedTools: readonly string[];
  settingSources: string;
  /** Absolute paths that may be read and written too. `/` lifts the confinement. */
  openPaths: readonly string[];
  /** Whether hooks, and shell commands in skills, may run. */
  runsHooks: boolean;
  /** Whether the folder's own `apiKeyHelper` may run. */
  runsKeyHelper: boolean;
}

/** A flag with no value is `true`, and one that is left out is `undefined`. */
type Flags = Record<string, string | number | true | undefined>;

interface Confinement {
  flags: Flags;
  settings: object;
  env: Env;
  addedFolders: readonly string[];
}

const HEADLESS: Flags = {
  "--print": true,
  "--verbose": true,
  "--input-format": "stream-json",
  "--output-format": "stream-json",
  "--include-partial-messages": true,
  "--strict-mcp-config": true,
  "--no-session-persistence": true,
};
const FILE_TOOL = /^(Read|Glob|Grep|Write|Edit|MultiEdit|NotebookEdit)\b/;
const INSTRUCTION_FILES = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/**"];
/** Otherwise `@path` in a prompt pulls in that file from the host. */
const NO_ATTACHMENTS = { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" };

/** The arguments, environment and working folder of one `claude -p`. */
export function launchOf(
  launch: Launch,
  scratch: Pick<ScratchFolder, "path" | "write">,
): { args: string[]; env: Env; cwd: string } {
  const { installation, folder, mcpConfig, outputSchema } = launch;
  const confinement = folder ? inFolder(folder, installation) : sealed(mcpConfig);
  const inFile = (name: string, text: string | undefined): string | undefined =>
    text === undefined ? undefined : scratch.write(name, text);
  const flags: Flags = {
    ...HEADLESS,
    ...confinement.flags,
    "--settings": inFile("settings.json", JSON.stringify({ ...installation.settings, ...confinement.settings })),
    "--model": launch.model,
    "--system-prompt-file": inFile("system.md", launch.systemPrompt),
    "--append-system-prompt-file": inFile("appended.md", launch.appendedPrompt),
    "--mcp-config": inFile("mcp.json", mcpConfig),
    "--json-schema": outputSchema && JSON.stringify(outputSchema),
    "--max-turns": launch.maxTurns,
    "--max-budget-usd": launch.maxCostUsd,
  };
  const args = Object.entries(flags).flatMap(([flag, value]) =>
    value === undefined ? [] : value === true ? flag : [flag, String(value)],
  );
  args.push(...confinement.addedFolders.flatMap((path) => ["--add-dir", path]));
  return { args, env: { ...installation.env, ...confinement.env }, cwd: folder?.path ?? scratch.path };
}

/** Every flag that are-sim may pass, for checking against `claude --help`. */
export function flagsInUse(installation: ClaudeInstallation): string[] {
  const folder = {
    path: "/",
    scratch: "",
    allowedTools: ["Skill"],
    disallowedTools: ["Bash"],
    settingSources: "project",
    openPaths: ["/"],
    runsHooks: false,
    runsKeyHelper: false,
  };
  const full = {
    installation,
    model: "",
    mcpConfig: '{"mcpServers":{}}',
    outputSchema: {},
    maxTurns: 1,
    maxCostUsd: 1,
  };
  const args = [full, { ...full, folder }].flatMap((launch) => launchOf(launch, { path: "", write: () => "" }).args);
  return [...new Set(args.filter((word) => word.startsWith("--")))];
}

/** No built-in tool, and nothing of the user's but their login: no settings, CLAUDE.md, skills or servers. */
function sealed(mcpConfig: string | undefined): Confinement {
  const servers =
    mcpConfig &&
    Object.keys(JSON.parse(mcpConfig).mcpServers)
      .map((name) => `mcp__${name}`)
      .join(",");
  return {
    flags: {
      "--tools": "",
      "--restricted": true,
      "--disable-slash-commands": true,
      "--permission-mode": "dontAsk",
      "--allowedTools": servers,
    },
    settings: { disableAllHooks: true },
    env: NO_ATTACHMENTS,
    addedFolders: [],
  };
}

function inFolder(access: FolderAccess, { billing, settings }: ClaudeInstallation): Confinement {
  const { path, allowedTools, disallowedTools, settingSources, openPaths, runsHooks, runsKeyHelper } = access;
  // The read block also covers `@path` and keeps nested CLAUDE.md files working, but it can only be lifted for whole folders.
  const blocksReads = openPaths.every((open) => statSync(open, { throwIfNoEntry: false })?.isDirectory());
  const openRules = blocksReads
    ? []
    : openPaths.flatMap((open) => ["Read", "Edit"].flatMap((tool) => [`${tool}(/${open})`, `${tool}(/${open}/**)`]));
  // Approving a file tool by name would approve it everywhere. acceptEdits approves it in the folder alone.
  const approved = [...allowedTools.filter((tool) => !FILE_TOOL.test(tool)), ...openRules];
  return {
    flags: {
      "--tools": [...new Set(allowedTools.map((tool) => tool.replace(/\(.*/s, "")))].join(","),
      "--allowedTools": approved.join(",") || undefined,
      "--disallowedTools": disallowedTools.join(",") || undefined,
      "--permission-mode": "acceptEdits",
      "--setting-sources": settingSources,
    },
    settings: {
      disableAllHooks: !runsHooks,
      disableSkillShellExecution: !runsHooks,
      autoMemoryEnabled: false,
      permissions: { blockReadsOutsideWorkingDirectories: blocksReads && !openPaths.includes("/") },
      claudeMdExcludes: ancestorsOf(path).flatMap((parent) => INSTRUCTION_FILES.map((name) => join(parent, name))),
      // `setting_sources: user` would otherwise bring back a key that the billing mode has hidden.
      apiKeyHelper: runsKeyHelper ? undefined : (settings.apiKeyHelper ?? ""),
      env: billing === "subscription" ? { ANTHROPIC_API_KEY: "", ANTHROPIC_AUTH_TOKEN: "" } : {},
    },
    env: blocksReads ? {} : NO_ATTACHMENTS,
    addedFolders: blocksReads ? openPaths : [],
  };
}

function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestorsOf(parent)];
}
