import { resolve } from "node:path";
import { compareRuns } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { requireWritableExports, showAnalysis, writeExports } from "../terminal/outcome.ts";
import { printJson, printWarning } from "../terminal/output.ts";

export async function compare(flags: Flags, paths: string[]): Promise<void> {
  requireWritableExports(flags);
  const distinct = new Map(paths.map((path) => [resolve(path), path]));
  const results = await compareRuns([...distinct.values()], {
    k: flags.passK,
    warn: printWarning,
    async withContext(movedTo, work) {
      const { runContext } = await import("../host/context.ts");
      // The progress of a replay would read as that of a new run.
      const context = runContext({ ...flags, logLevel: "warning" }, { movedTo });
      return work(context).finally(context.close);
    },
  });
  if (flags.json) printJson(results);
  else showAnalysis(results);
  await writeExports(results, flags);
}
