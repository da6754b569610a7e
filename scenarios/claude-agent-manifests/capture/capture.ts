import { basename, dirname } from "node:path";
import { type CaptureContext, SetupError } from "are-sim";
import { type FleetFolder, type Inputs, SCOPES, type Scope } from "../fleet/inputs.ts";
import { readManifest } from "../fleet/manifest.ts";
import { type Params, paramsSchema } from "../params.ts";
import { compareText, count } from "../text.ts";
import { FolderReader } from "./folder-reader.ts";
import { hostPath, reasonOf, repositoryPrefixOf } from "./host-paths.ts";
import { readDismissed, readEarlierFindings } from "./stored-findings.ts";

const USER_FOLDER = "~/.claude/agents";

interface FolderChoice {
  location: string;
  scope: Scope;
  name: string;
}

export function captureInputs(params: Params, { warn }: CaptureContext): Inputs {
  const advice = params.folders
    ? "check the parameter folders, which takes the place of CLAUDE_AGENTS_DIR"
    : "set CLAUDE_AGENTS_DIR to a folder of agent manifests, such as a project's .claude/agents";
  const sources = sourcesOf(params).sort((a, b) => SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope));

  const reader = new FolderReader(warn);
  for (const { location, scope, name } of sources) {
    const prefix = sources.length === 1 ? "" : freePrefix(name, reader.folders);
    try {
      const repositoryPrefix = repositoryPrefixOf(location);
      reader.read(location, { scope, prefix, repositoryPrefix, ...(scope === "plugin" && { plugin: name }) });
    } catch (error) {
      if (error instanceof SetupError) throw error;
      throw new SetupError(`cannot read the folder ${location} (${reasonOf(error)}); ${advice}`);
    }
  }

  const { folders, files } = reader;
  // Any report at all would cover an empty fleet.
  if (!files.some((file) => !file.unreadable && readManifest(file, folders[file.folder] as FleetFolder))) {
    const where = sources.map(({ location }) => location).join(" or ");
    const others = files.length > 0 ? `, only ${count(files.length, "other Markdown file")}` : "";
    throw new SetupError(`there is no readable agent manifest in ${where}${others}; ${advice}`);
  }
  return {
    version: 1,
    folders,
    files: files.sort((a, b) => a.folder - b.folder || compareText(a.path, b.path)),
    dismissed: params.dismissed ? readDismissed(params.dismissed) : [],
    ...(params.compareWith && { earlier: readEarlierFindings(params.compareWith) }),
  };
}

/** Wrong parameters name no folder here, and are refused when the run begins. */
export function foldersOf(given: object): string[] {
  return sourcesOf(paramsSchema.pick({ folders: true }).safeParse(given).data ?? {}).map(({ location }) => location);
}

function sourcesOf({ folders }: Pick<Params, "folders">): FolderChoice[] {
  return (folders ?? [process.env.CLAUDE_AGENTS_DIR || USER_FOLDER]).map(toSource);
}

function toSource(given: NonNullable<Params["folders"]>[number]): FolderChoice {
  if (typeof given === "string")
    return toSource({ path: given, scope: hostPath(given) === hostPath(USER_FOLDER) ? "user" : "project" });
  const location = hostPath(given.path);
  const pluginName = basename(basename(location) === "agents" ? dirname(location) : location);
  return { location, scope: given.scope, name: given.name ?? (given.scope === "plugin" ? pluginName : given.scope) };
}

function freePrefix(name: string, taken: readonly FleetFolder[]): string {
  let prefix = `${name}/`;
  for (let number = 2; taken.some((folder) => folder.prefix === prefix); number++) prefix = `${name}-${number}/`;
  return prefix;
}
