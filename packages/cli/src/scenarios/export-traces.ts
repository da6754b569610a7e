import { basename, join } from "node:path";
import { createRedactor, RunFolder, type RunOutcome, readTrace } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { oneLine, print, printWarning } from "../terminal/output.ts";

import { isAreFile } from "./load-file.ts";

/** The name that ARE gives the folder of its exports. */
const FOLDER = "hf";

/** Writes a finished run's episodes in ARE's format, beside their traces. */
export async function exportTraces({ path, plan, results }: RunOutcome, { json }: Flags): Promise<void> {
  const folder = new RunFolder(path, createRedactor(process.env));
  let written = 0;
  for (const { scenario, file: place, fingerprint } of plan.cases) {
    if (!isAreFile(place)) {
      printWarning(`-e leaves out ${scenario}: ARE can load only the traces of a scenario that came from its format`);
      continue;
    }
    const { exportAreTrace, readAreFile } = await import("@are-sim/gaia2/file");
    const file = readAreFile(place);
    for (const row of results.episodes) {
      if (row.fingerprint !== fingerprint || row.trace === null) continue;
      const events = readTrace(join(path, row.trace)).filter((record) => record.kind === "event");
      folder.write(
        `${FOLDER}/${basename(row.trace, ".jsonl")}.json`,
        JSON.stringify(exportAreTrace(file, events, row)),
      );
      written++;
    }
  }
  if (written > 0 && !json) print(`Traces for ARE: ${oneLine(join(path, FOLDER))}`);
}
