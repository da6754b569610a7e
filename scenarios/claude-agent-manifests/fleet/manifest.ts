import { posix } from "node:path";
import { claudeCode } from "are-sim/files";
import type { FleetFile, FleetFolder } from "./inputs.ts";
import { declaresAgent, hiddenAgentProblem } from "./intent.ts";

const MEMORY_TOOLS = /^(?:Read|Write|Edit)$/;

/** A file that is an agent, or was meant as one. */
export interface Manifest extends claudeCode.AgentFile {
  path: string;
  file: FleetFile;
  folder: FleetFolder;
  frontmatter: claudeCode.Frontmatter;
  /** What Claude Code calls it: its name, or for a plugin's agent `plugin:folder:name`. */
  agentType: string | null;
  loads: boolean;
  /** The path of the agent in a stronger folder that takes its name. */
  shadowedBy?: string;
  /** What it adds to each request. */
  contextBytes: number;
}

export interface Fleet {
  manifests: Manifest[];
  /** The paths of the files that are no agents. */
  documents: string[];
}

export function readFleet(files: readonly FleetFile[], folders: readonly FleetFolder[]): Fleet {
  const fleet: Fleet = { manifests: [], documents: [] };
  for (const file of files) {
    const manifest = readManifest(file, folders[file.folder] as FleetFolder);
    if (manifest) fleet.manifests.push(manifest);
    else fleet.documents.push(file.path);
  }
  const winners = new Map<string | null, Manifest>();
  for (const manifest of fleet.manifests.filter(({ loads }) => loads)) {
    const winner = winners.get(manifest.agentType);
    if (!winner) winners.set(manifest.agentType, manifest);
    else manifest.contextBytes = 0;
    if (winner && winner.folder !== manifest.folder) manifest.shadowedBy = winner.path;
  }
  return fleet;
}

/** Returns nothing for a document. */
export function readManifest(file: FleetFile, folder: FleetFolder): Manifest | undefined {
  const isPlugin = folder.scope === "plugin";
  const declared = claudeCode.readAgent(file.text, { isPlugin });
  const found = declared.frontmatter;
  const hidden = found ? undefined : hiddenAgentProblem(file.path, file.text);
  // Claude Code makes an agent of every Markdown file in a plugin's folder, a README too.
  const alwaysLoads = isPlugin && !file.unreadable && /\.md$/i.test(file.path);
  if (!(alwaysLoads || file.unreadable || hidden || (found && declaresAgent(found)))) return undefined;

  const problem = fileProblem(file, isPlugin) ?? hidden ?? declared.problem;
  const agent = alwaysLoads && problem ? claudeCode.readAgent("") : declared;
  const agentType = isPlugin ? pluginAgentType(file, folder, agent.name) : agent.name;
  const loads = !folder.isSkipped && (alwaysLoads || !problem);
  return {
    ...agent,
    path: file.path,
    file,
    folder,
    frontmatter: agent.frontmatter ?? { fields: {}, keyLines: new Map(), end: file.text.length },
    agentType,
    loads,
    // Such a file would load with its plugin.
    problem: folder.isSkipped && alwaysLoads ? undefined : problem,
    contextBytes: loads ? listedBytes(agentType, agent, folder) : 0,
  };
}

/** Of its line in the list of agents. A request writes the line's end as two bytes. */
function listedBytes(agentType: string | null, agent: claudeCode.AgentFile, { plugin }: FleetFolder): number {
  const description = agent.description?.trim() ?? `Agent from ${plugin} plugin`;
  const denied = claudeCode.splitTools(agent.frontmatter?.fields.disallowedTools);
  const added = agent.effectiveTools.all ? [] : agent.effectiveTools.only.filter((tool) => MEMORY_TOOLS.test(tool));
  const tools = agent.tools?.length
    ? [...new Set([...agent.tools, ...(agent.frontmatter?.fields.memory ? added : [])])]
    : [];
  return Buffer.byteLength(agentLine(agentType, description, tools, denied)) + 2;
}

/** An agent's line in the list that the model chooses from. With no `tools`, it has them all. */
export function agentLine(
  agentType: string | null,
  description: string,
  tools: readonly string[],
  denied: readonly string[],
): string {
  const shown =
    tools.length === 0 || tools.includes("*")
      ? `All tools${denied.length > 0 ? ` except ${denied.join(", ")}` : ""}`
      : tools.filter((tool) => !denied.includes(tool)).join(", ") || "None";
  return `- ${agentType}: ${description} (Tools: ${shown})`;
}

/** The line of a key, or the top of the file if it has no such key. */
export function lineOfKey({ frontmatter }: Manifest, key: string): number {
  return frontmatter.keyLines.get(key) ?? 1;
}

export function stemOf(path: string): string {
  return posix.parse(path).name;
}

/** The description without the examples that often follow it. */
export function roleOf({ description }: Manifest): string {
  const [role = ""] = (description ?? "").split(/<example>|\bExamples?:/, 1);
  return role.replaceAll("\\n", " ").trim() || (description ?? "").trim();
}

function pluginAgentType({ path }: FleetFile, { plugin, prefix }: FleetFolder, name: string | null): string {
  return [plugin, ...path.slice(prefix.length).split("/").slice(0, -1), name ?? stemOf(path)].join(":");
}

/** What stops Claude Code from reading the file's text at all. */
function fileProblem({ path, unreadable, isUtf16 }: FleetFile, isPlugin: boolean): claudeCode.LoadProblem | undefined {
  if (unreadable)
    return { line: 1, cause: `it cannot be read (${unreadable})`, fix: "Repair the file or its link, or remove it." };
  if (!(isPlugin ? path.toLowerCase() : path).endsWith(".md"))
    return { line: 1, cause: "its file name does not end in .md, in lower case", fix: "Rename it to end in .md." };
  return isUtf16 ? { line: 1, cause: "it is saved as UTF-16", fix: "Save it as UTF-8." } : undefined;
}
