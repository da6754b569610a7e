import { hash } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { SetupError } from "@are-sim/core";
import { cachePath, type HubDataset, store } from "../file/hub.ts";
import { downloadAreScenarios } from "../file/hub-scenarios.ts";
import { parseAreFile, readAreFile, readAreText } from "../file/read.ts";
import type { AreFile } from "../file/schema.ts";
import type { Dataset } from "./dataset.ts";

/**
 * ARE leaves the apps out of a trace whose scenario came from the hub. Such a trace is read from a copy in the cache
 * that has them again, so that resume and workers need know nothing of this.
 */
export function withHubApps(traces: Dataset, hub: HubDataset, configs: readonly string[]): Dataset {
  const copyOf = (name: string): string =>
    cachePath(hash("sha256", JSON.stringify([traces.pathOf(name), hub, configs])));
  /** By config and split, the scenarios' paths by id. */
  const splits = new Map<string, Map<string, string>>();

  async function findScenario({ scenario_id, tags, hf_metadata }: Definition): Promise<string | undefined> {
    if (!hf_metadata) return undefined;
    const { split } = hf_metadata;
    const revision = hub.revision ?? hf_metadata.revision ?? undefined;
    const tagged = configs.filter((config) => tags?.some((tag) => tag.toLowerCase() === config));
    for (const config of new Set([...tagged, ...configs])) {
      const key = JSON.stringify([config, split, revision]);
      if (!splits.has(key)) {
        const paths = await downloadAreScenarios({ dataset: hub.dataset, revision, config, split });
        splits.set(key, new Map(paths.map((path) => [readAreFile(path).metadata.definition.scenario_id, path])));
      }
      const path = splits.get(key)?.get(scenario_id);
      if (path) return path;
    }
    return undefined;
  }

  return {
    ...traces,
    async list(config) {
      const names = await traces.list(config);
      for (const name of names) {
        const trace = bareTraceAt(traces.pathOf(name));
        const scenario = trace && (await findScenario(trace.definition));
        if (!scenario) rmSync(copyOf(name), { force: true });
        else await store(copyOf(name), JSON.stringify({ ...JSON.parse(trace.text), apps: readAreFile(scenario).apps }));
      }
      return names;
    },
    pathOf: (name) => (existsSync(copyOf(name)) ? copyOf(name) : traces.pathOf(name)),
    needsHub: (name) => !existsSync(copyOf(name)) && Boolean(bareTraceAt(traces.pathOf(name))?.definition.hf_metadata),
  };
}

type Definition = AreFile["metadata"]["definition"];

function bareTraceAt(path: string): { text: string; definition: Definition } | undefined {
  try {
    const text = readAreText(path);
    const { apps, metadata } = parseAreFile(text, path);
    return apps.length === 0 ? { text, definition: metadata.definition } : undefined;
  } catch (error) {
    // The survey reports it, and it costs only its own episode.
    if (error instanceof SetupError) return undefined;
    throw error;
  }
}
