import { posix } from "node:path";
import { type Frontmatter, type LoadProblem, readFrontmatter } from "./frontmatter.ts";
import type { FleetFile, FleetFolder } from "./inputs.ts";
import { declaresAgent, hiddenAgentProblem } from "./intent.ts";
import { fieldProblem, fileProblem } from "./load-problem.ts";
import { type EffectiveTools, effectiveTools, splitTools } from "./tools.ts";

/** A file that is an agent, or was meant as one. */
export interface Manifest {
  path: string;
  file: FleetFile;
  folder: FleetFolder;
  frontmatter: Frontmatter;
  name: string | null;
  /** What Claude Code calls it: its name, or for a plugin's agent `plugin:folder:name`. */
  agentType: string | null;
  description: string | null;
  /** As declared: null when the key is absent. */
  tools: string[] | null;
  effectiveTools: EffectiveTools;
  model: string | null;
  loads: boolean;
  /** A plugin's agent loads in spite of one, with its frontmatter ignored. */
  problem?: LoadProblem;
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
  return fleet;
}

/** Returns nothing for a document. */
export function readManifest(file: FleetFile, folder: FleetFolder): Manifest | undefined {
  const isPlugin = folder.scope === "plugin";
  const found = readFrontmatter(file.text);
  const hidden = found ? undefined : hiddenAgentProblem(file.path, file.text);
  // Claude Code makes an agent of every Markdown file in a plugin's folder, a README too.
  const alwaysLoads = isPlugin && !file.unreadable && /\.md$/i.test(file.path);
  if (!(alwaysLoads || file.unreadable || hidden || (found && declaresAgent(found)))) return undefined;

  const problem =
    fileProblem(file, isPlugin) ?? hidden ?? found?.problem ?? (found && !isPlugin ? fieldProblem(found) : undefined);
  const frontmatter: Frontmatter =
    found && !(alwaysLoads && problem) ? found : { fields: {}, keyLines: new Map(), end: file.text.length };
  const { fields } = frontmatter;
  const name = scalarText(fields.name);
  const tools = fields.tools === undefined ? null : splitTools(fields.tools);
  return {
    path: file.path,
    file,
    folder,
    frontmatter,
    name,
    agentType: isPlugin ? pluginAgentType(file, folder, name) : name,
    description: scalarText(fields.description),
    tools,
    effectiveTools: effectiveTools(tools, fields),
    model: scalarText(fields.model)?.trim() || null,
    loads: alwaysLoads || !problem,
    problem,
  };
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

function scalarText(value: unknown): string | null {
  return value === undefined || value === "" || typeof value === "object" ? null : String(value);
}
