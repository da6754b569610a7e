import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { MODEL_LOOPS } from "@are-sim/agents";
import { SetupError } from "@are-sim/core";
import { definitionOf, type RunContext, RunFolder, type RunOutcome, type RunSettings, startRun } from "@are-sim/runner";
import { refuseBadParams } from "../file/scenario.ts";
import type { BenchmarkRequest } from "./benchmark-settings.ts";
import { benchmarkSource, OUTPUT } from "./benchmark-source.ts";

export function startBenchmark(
  request: BenchmarkRequest,
  { settings, outputDir }: { settings: RunSettings; outputDir?: string },
  context: RunContext,
): Promise<RunOutcome> {
  if (outputDir !== undefined && !new RunFolder(outputDir).hasPlan && existsSync(join(outputDir, OUTPUT)))
    throw new SetupError(`${outputDir} already has ${OUTPUT}; choose another --output-dir`);
  for (const { params } of request.phases) refuseBadParams(params);
  const kinds = settings.subjects.map(({ agent }) => definitionOf(settings, agent).kind);
  if (settings.models?.fork && !kinds.some((kind) => MODEL_LOOPS.has(kind)))
    throw new SetupError("--a2a-model needs -a default or -a react, with -m");
  if (kinds.some((kind) => kind !== "oracle") && !settings.models?.judge)
    context.emitter.warn("with no --judge-model, an episode whose wording is not the oracle's gets no verdict");
  const { path } = request.dataset;
  const source = benchmarkSource({
    ...request,
    dataset: { ...request.dataset, path: path && resolve(path) },
    tasks: {},
  });
  return startRun({ source, settings, outputDir }, context);
}
