import { SetupError } from "@are-sim/core";
import type { RunParts } from "@are-sim/runner";
import type { OpenStage, Shipment } from "@are-sim/runner/redis";
import { captureFiles, type StoredFiles } from "../file/file-contents.ts";
import { parseAreFile, readAreText, readKnownAreText } from "../file/read.ts";
import { fetchContents, type ShippedContents, sendContents } from "../file/shipped-contents.ts";
import { benchmarkCast, refusal } from "./cast.ts";
import { openDataset } from "./dataset.ts";
import type { StoredBenchmark } from "./run-benchmark.ts";
import type { Task } from "./tasks.ts";

/** As in a local run, a file that cannot be read costs only its own episodes. */
type Cargo = { contents: ShippedContents } | { problem: string };

export function benchmarkShipment({ plan, observer }: RunParts): Shipment {
  const stored = plan.frontEnd?.settings as StoredBenchmark;
  const dataset = openDataset(stored.dataset);
  const captured = new Map<string, StoredFiles>();
  return {
    async pack({ fingerprint, params }, send): Promise<Cargo> {
      const { name, contentHash = "", problem } = stored.tasks[fingerprint] as Task;
      if (problem !== undefined) return { problem };
      try {
        const path = dataset.pathOf(name);
        await send(contentHash, () => readKnownAreText(path, contentHash));
        if (stored.command === "judge") return { contents: {} };
        const context = { warn: (message: string) => observer.onWarning(message) };
        const folder = params.files as string | undefined;
        const files =
          captured.get(fingerprint) ?? (await captureFiles(parseAreFile(readAreText(path), path), folder, context));
        captured.set(fingerprint, files);
        return { contents: await sendContents(files, send) };
      } catch (error) {
        if (error instanceof SetupError) return { problem: `${name}: ${error.message}` };
        throw error;
      }
    },
  };
}

export const openBenchmarkStage: OpenStage = async ({ plan }, { fetch, env }) => {
  const stored = plan.frontEnd?.settings as StoredBenchmark;
  const places = new Map<string, string | SetupError>();
  const pathOf = (name: string): string => {
    const place = places.get(name);
    if (typeof place === "string") return place;
    throw place;
  };
  return {
    cast: await benchmarkCast(plan, stored, { pathOf }, env),
    otherEndpoint: stored.expertModel?.endpoint,
    async prepare({ spec, cargo: given }) {
      const cargo = given as Cargo;
      const { name, contentHash = "" } = stored.tasks[spec.fingerprint] as Task;
      places.set(name, "problem" in cargo ? new SetupError(cargo.problem) : await fetch(contentHash));
      const inputs = await fetchContents("problem" in cargo ? {} : cargo.contents, fetch);
      return { scenario: refusal("the file was not loaded"), inputs };
    },
  };
};
