import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Env } from "../env.ts";
import type { ClaudeInstallation } from "./installation.ts";

export interface FolderAccess {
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
export type ConfinementFlags = Record<string, string | number | true | undefined>;

interface Confinement {
  flags: ConfinementFlags;
  settings: object;
  env: Env;
  addedFolders: readonly string[];
}

const FILE_TOOL = /^(Read|Glob|Grep|Write|Edit|MultiEdit|NotebookEdit)\b/;
const INSTRUCTION_FILES = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/**"];
/** Otherwise `@path` in a prompt pulls in that file from the host. */
const NO_ATTACHMENTS = { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" };

/** No built-in tool, and nothing of the user's but their login: no settings, CLAUDE.md, skills or servers. */
export function sealed(mcpConfig: string | undefined): Confinement {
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

export function inFolder(access: FolderAccess, { settings }: ClaudeInstallation): Confinement {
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
    },
    env: blocksReads ? {} : NO_ATTACHMENTS,
    addedFolders: blocksReads ? openPaths : [],
  };
}

function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestorsOf(parent)];
}
