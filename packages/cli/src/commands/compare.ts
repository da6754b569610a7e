import { resolve } from "node:path";
import { compareRuns } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { requireWritableExports, showAnalysis, writeExports } from "../terminal/outcome.ts";
import { printJson, printWarning } from "../terminal/output.ts";

export async function compare(flags: Flags, paths: string[]): Promise<void> {
  requireWritableExports(flags);
  const distinct = new Map(paths.map((path) => [resolve(path), path]));
  const results = compareRuns([...distinct.values()], { k: flags.passK, warn: printWarning });
  if (flags.json) printJson(results);
  else showAnalysis(results);
  await writeExports(results, flags);
}
