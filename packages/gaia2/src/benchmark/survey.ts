import { hash } from "node:crypto";
import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type JsonObject, SetupError } from "@are-sim/core";
import type { ListContext, ListedCase } from "@are-sim/runner";
import { parseAreFile, readHashedAreText } from "../file/read.ts";
import { CAPABILITIES, type Dataset } from "./dataset.ts";

/** Configs that run with the same scenario parameters. */
export interface BenchmarkPhase {
  name: "standard" | "agent2agent" | "noise";
  /** By default, those of the dataset. */
  configs?: readonly string[];
  params: JsonObject;
}

export const GAIA2_PHASES: readonly BenchmarkPhase[] = [
  { name: "standard", configs: CAPABILITIES, params: {} },
  { name: "agent2agent", configs: ["mini"], params: { a2a_app_prop: 1 } },
  { name: "noise", configs: ["mini"], params: { noise: true } },
];

/** What a run keeps of a file in one phase. The file itself is read again for each episode. */
export interface SurveyedFile {
  name: string;
  phase: BenchmarkPhase["name"];
  config: string | undefined;
  capability: string;
  contentHash?: string;
  /** Why it could not be read. It still counts, as an `error`. */
  problem?: string;
}

/** Reads each file once, to name it and to report the unreadable ones before anything is spent. It fills `found`, by fingerprint. */
export async function* survey(
  dataset: Dataset,
  phases: readonly BenchmarkPhase[],
  found: Record<string, SurveyedFile>,
  { signal, warn }: ListContext,
): AsyncGenerator<ListedCase> {
  for (const { name: phase, configs = dataset.defaultConfigs, params } of phases) {
    for (const config of configs) {
      for (const name of await dataset.list(config)) {
        await setImmediate();
        if (signal.aborted) throw new SetupError("interrupted while reading the dataset");
        const { id = basename(name), tagged = "other", ...facts } = inspect(dataset.pathOf(name));
        if (facts.problem) warn(`${facts.problem}; it counts as not passed`);
        const capability = phase === "standard" ? (CAPABILITIES.find((each) => each === config) ?? tagged) : phase;
        const fingerprint = hash("sha256", JSON.stringify([name, facts.contentHash, { ...params, files: undefined }]));
        if (found[fingerprint]) {
          warn(`${id} is in the dataset twice, and counts once`);
          continue;
        }
        found[fingerprint] = { name, phase, config, capability, ...facts };
        yield { scenario: id, params, inputs: null, fingerprint };
      }
    }
  }
}

function inspect(path: string): Pick<SurveyedFile, "contentHash" | "problem"> & { id?: string; tagged?: string } {
  try {
    const { text, sha256: contentHash } = readHashedAreText(path);
    const { scenario_id: id, tags } = parseAreFile(text, path).metadata.definition;
    const tagged = CAPABILITIES.find((capability) => tags?.some((tag) => tag.toLowerCase() === capability));
    return { id, tagged, contentHash };
  } catch (error) {
    if (error instanceof SetupError) return { problem: error.message };
    throw error;
  }
}
