import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf, SetupError } from "@are-sim/core";
import { jsonLinesIn, MAX_BYTES } from "@are-sim/files";
import { cachePath } from "../file/hub.ts";
import { downloadAreScenarios } from "../file/hub-scenarios.ts";
import { CAPABILITIES, type Dataset, type DatasetSpec } from "./dataset.ts";
import { withHubApps } from "./hub-apps.ts";

export function openDataset(spec: DatasetSpec): Dataset {
  const { path, hub, hubConfig, revision } = spec;
  if (path === undefined) return hubDataset(spec);
  const local = localDataset(path, spec);
  return hub ? withHubApps(local, { dataset: hub, revision }, hubConfig ? [hubConfig] : CAPABILITIES) : local;
}

function hubDataset({ hub: dataset = "", revision, split = "validation", limit }: DatasetSpec): Dataset {
  return {
    defaultConfigs: CAPABILITIES,
    async list(config = "") {
      const paths = await downloadAreScenarios({ dataset, revision, config, split, limit });
      if (paths.length === 0) throw new SetupError(`${dataset} has no scenario in ${config}/${split}`);
      return paths.map((path) => basename(path));
    },
    pathOf: cachePath,
    needsHub: (name) => !existsSync(cachePath(name)),
  };
}

/** A folder laid out as CONFIG/SPLIT/*.json, where both levels are optional, or a .jsonl file that lists paths. */
function localDataset(path: string, { split, limit }: DatasetSpec): Dataset {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new SetupError(`there is no dataset at ${path}`);
  if (!stats.isDirectory()) {
    if (!/\.jsonl$/i.test(path))
      throw new SetupError(`${path} is neither a folder nor a .jsonl file; are-run --scenario-file runs one file`);
    return {
      defaultConfigs: [undefined],
      async list(config) {
        if ((config ?? split) !== undefined) throw new SetupError(`${path} is a list, and has no configs or splits`);
        return listedIn(path).slice(0, limit);
      },
      pathOf: (name) => resolve(dirname(path), name),
    };
  }
  const present = CAPABILITIES.filter((config) => existsSync(join(path, config)));
  return {
    defaultConfigs: present.length > 0 ? present : [undefined],
    list: async (config) => filesIn(path, join(config ?? "", split ?? "")).slice(0, limit),
    pathOf: (name) => join(path, name),
  };
}

function filesIn(root: string, subfolder: string): string[] {
  const folder = join(root, subfolder);
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch (cause) {
    throw new SetupError(`cannot read ${folder}: ${messageOf(cause)}`, { cause });
  }
  const files = names.filter((name) => /^[^.].*\.json$/is.test(name)).sort();
  if (files.length === 0)
    throw new SetupError(`${folder} has no .json file; --config and --split name the folders below ${basename(root)}`);
  return files.map((name) => join(subfolder, name));
}

function listedIn(path: string): string[] {
  const check = (line: unknown): string => {
    const name = (line as { trace_id?: unknown } | null)?.trace_id;
    if (typeof name === "string") return name;
    throw new Error('it has no "trace_id" that names a file');
  };
  const names = [...jsonLinesIn(path, { check, maxBytes: MAX_BYTES.areFile })];
  if (names.length === 0) throw new SetupError(`${path} lists no file`);
  return names;
}
