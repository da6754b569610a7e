import { AreError, SetupError } from "@are-sim/core";
import type { FetchFile, Reception, Shipment } from "@are-sim/runner";
import { captureFiles, type StoredFiles } from "../file/file-contents.ts";
import { parseAreFile, readAreText, readKnownAreText } from "../file/read.ts";
import { fetchContents, type ShippedContents, sendContents } from "../file/shipped-contents.ts";
import type { BenchmarkSettings } from "./benchmark-settings.ts";
import type { Dataset } from "./dataset.ts";
import type { SurveyedFile } from "./survey.ts";

/** As in a local run, a file that cannot be read costs only its own episodes. */
type Cargo = { contents: ShippedContents } | { problem: string };

export function shipBenchmark(stored: BenchmarkSettings, dataset: Dataset, warn: (message: string) => void): Shipment {
  const captured = new Map<string, StoredFiles>();
  return {
    async pack({ fingerprint, params }, send): Promise<Cargo> {
      const { name, contentHash = "", problem } = stored.tasks[fingerprint] as SurveyedFile;
      if (problem !== undefined) return { problem };
      try {
        const path = dataset.pathOf(name);
        await send(contentHash, () => readKnownAreText(path, contentHash));
        if (stored.command === "judge") return { contents: {} };
        const folder = params.files as string | undefined;
        const files =
          captured.get(fingerprint) ?? (await captureFiles(parseAreFile(readAreText(path), path), folder, { warn }));
        captured.set(fingerprint, files);
        return { contents: await sendContents(files, send) };
      } catch (error) {
        if (error instanceof SetupError) return { problem: `${name}: ${error.message}` };
        throw error;
      }
    },
  };
}

export function receiveBenchmark({ tasks }: BenchmarkSettings, fetch: FetchFile): Reception {
  return {
    async unpack({ fingerprint }, given) {
      const cargo = given as Cargo;
      if ("problem" in cargo) throw new AreError(cargo.problem);
      return {
        file: await fetch(tasks[fingerprint]?.contentHash ?? ""),
        inputs: await fetchContents(cargo.contents, fetch),
      };
    },
  };
}
