import { claudeCode, readText, UnreadableFile } from "are-sim/files";
import { LIMITS } from "../fleet/limits.ts";
import { mergedSetting } from "../setup/settings.ts";
import type { InstructionFinder } from "./find-instructions.ts";
import { PLUGIN_FILE, PluginFinder } from "./find-plugin.ts";
import { findCommands, findSkills } from "./find-skills.ts";
import { type Owner, pathIn, type SetupReader } from "./setup-reader.ts";

const NEVER_READ = [
  ["hooks", "hooks.json"],
  ["hooks", "hooks/hooks.json"],
  ["mcp", ".mcp.json"],
  ["mcp", "mcp.json"],
] as const;
const HOMES = {
  hooks: "Move its hooks under the key hooks in settings.json.",
  mcp: "Move its servers to the .mcp.json at the project's root.",
};

/** Reads a `.claude` folder: a project's, or the user's. */
export function findClaudeFolder(
  reader: SetupReader,
  folder: string,
  owner: Owner,
  instructions: InstructionFinder,
): void {
  const at = (name: string): string => pathIn(folder, name);
  for (const name of owner.scope === "user" ? ["settings.json"] : ["settings.local.json", "settings.json"])
    reader.addIfPresent({ ...owner, kind: "settings", path: at(name), name });
  if (reader.kindOf(at("agents")) === "folder") reader.agentFolders.push({ path: at("agents"), scope: owner.scope });
  findSkills(reader, at("skills"), owner);
  // A plugin that lies among the skills loads without being installed.
  for (const { name, type } of reader.list(at("skills"))) {
    const root = at(`skills/${name}`);
    if (type !== "file" && reader.has(`${root}/${PLUGIN_FILE}`)) new PluginFinder(reader, root).find();
  }
  findCommands(reader, at("commands"), owner);
  if (owner.scope === "user" && reader.has(at("CLAUDE.md"))) instructions.add(at("CLAUDE.md"), owner);
  instructions.findRules(at("rules"), owner);
}

/** Call it last, since a plugin may name one of these files as its own. */
export function findNeverRead(reader: SetupReader, folder: string, owner: Owner): void {
  for (const [kind, name] of NEVER_READ) {
    const skipped = { cause: "it does not look there", fix: HOMES[kind] };
    reader.addIfPresent({ ...owner, kind, path: pathIn(folder, name), name, skipped });
  }
}

/** The rest of this file is the user's history and login, which the audit must not keep. */
export function findUserServers(reader: SetupReader, path: string): void {
  const { mcpServers, projects } = objectIn(reader, path);
  const project = claudeCode.isMapping(projects) ? projects[reader.root] : undefined;
  const servers = [mcpServers, claudeCode.isMapping(project) && project.mcpServers].filter(claudeCode.isMapping);
  const all = Object.fromEntries(servers.flatMap(Object.entries));
  if (Object.keys(all).length > 0)
    reader.add({
      kind: "mcp",
      scope: "user",
      path,
      name: ".claude.json",
      text: JSON.stringify({ mcpServers: all }, null, 2),
    });
}

/** The installed plugins that the settings turn on. */
export function findInstalledPlugins(reader: SetupReader, folder: string): void {
  const { plugins } = objectIn(reader, pathIn(folder, "plugins/installed_plugins.json"));
  const enabled = mergedSetting(reader.files, "enabledPlugins");
  for (const [id, installs] of Object.entries(claudeCode.isMapping(plugins) ? plugins : {})) {
    const install = [installs]
      .flat()
      .filter(claudeCode.isMapping)
      .find(({ projectPath }) => !projectPath || projectPath === reader.root);
    if (!enabled[id] || typeof install?.installPath !== "string") continue;
    const root = reader.pathOf(install.installPath);
    if (reader.kindOf(root) === "folder") new PluginFinder(reader, root, { name: id.replace(/@.*/, "") }).find();
  }
}

function objectIn(reader: SetupReader, path: string): Record<string, unknown> {
  if (!reader.has(path)) return {};
  const text = readText(reader.locate(path), LIMITS.jsonBytes);
  try {
    // Its errors quote nothing of the text, which holds a login.
    return claudeCode.parseSettings(text);
  } catch (error) {
    throw new UnreadableFile(path, error);
  }
}
