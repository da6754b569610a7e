import type { JsonObject } from "@are-sim/core";
import type { Env } from "../env.ts";
import type { ScratchFolder } from "../process/scratch-folder.ts";
import {
  type ConfinementFlags,
  type FolderAccess,
  inFolder,
  inProbe,
  type ProbeFolder,
  sealed,
} from "./confinement.ts";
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
  /** Shows the model a project's agents and skills, and lets it use none. */
  probe?: ProbeFolder;
}

const HEADLESS: ConfinementFlags = {
  "--print": true,
  "--verbose": true,
  "--input-format": "stream-json",
  "--output-format": "stream-json",
  "--include-partial-messages": true,
  "--strict-mcp-config": true,
  "--no-session-persistence": true,
};

/** The arguments, environment, working folder and settings of one `claude -p`. */
export function launchOf(
  launch: Launch,
  scratch: Pick<ScratchFolder, "path" | "write">,
): { args: string[]; env: Env; cwd: string; settings: JsonObject } {
  const { installation, folder, probe, mcpConfig, outputSchema } = launch;
  const confinement = folder
    ? inFolder(folder, installation)
    : probe
      ? inProbe(probe, installation)
      : sealed(mcpConfig);
  const inFile = (name: string, text: string | undefined): string | undefined =>
    text === undefined ? undefined : scratch.write(name, text);
  const settings = JSON.stringify({ ...installation.settings, ...confinement.settings });
  const flags: ConfinementFlags = {
    ...HEADLESS,
    ...confinement.flags,
    "--settings": inFile("settings.json", settings),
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
  return {
    args,
    env: { ...installation.env, ...confinement.env },
    cwd: (folder ?? probe)?.path ?? scratch.path,
    settings: JSON.parse(settings),
  };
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
  const probe = { ...folder, pluginsFolder: "/", listing: { deny: [], skillOverrides: {} } };
  const args = [full, { ...full, folder }, { ...full, probe }].flatMap(
    (launch) => launchOf(launch, { path: "", write: () => "" }).args,
  );
  return [...new Set(args.filter((word) => word.startsWith("--")))];
}
