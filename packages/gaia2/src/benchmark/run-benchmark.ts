import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { groupBy, SetupError } from "@are-sim/core";
import {
  beginRun,
  type EpisodeRow,
  FORMAT_VERSION,
  type JournalEntry,
  type Limits,
  type Restore,
  type RunContext,
  RunFolder,
  type RunOutcome,
  type RunPlan,
  type RunSettings,
  requireMadeBy,
  resumeRun,
  withRowsLoaded,
} from "@are-sim/runner";
import * as z from "zod";
import { refuseBadParams } from "../file/scenario.ts";
import { benchmarkCast, refusal } from "./cast.ts";
import { type DatasetSpec, openDataset } from "./dataset.ts";
import { type BenchmarkFigures, type BenchmarkRow, figuresOf } from "./figures.ts";
import { renderOutput, renderReport } from "./report.ts";
import { type Phase, survey, type Task } from "./tasks.ts";

const OUTPUT = "output.jsonl";

export interface BenchmarkRequest {
  command: "run" | "judge" | "gaia2-run";
  dataset: DatasetSpec;
  phases: readonly Phase[];
  /** Also store each episode as a trace that ARE reads. */
  exportsTraces?: boolean;
  /** The model of the apps' agents, if not the one under test. */
  expertModel?: { model: string; provider?: string; endpoint?: string };
}

/** What run.json keeps, so that the run can be resumed. */
export interface StoredBenchmark extends BenchmarkRequest {
  tasks: Record<string, Task>;
}

const text = z.string().optional();
const storedShape = z.object({
  dataset: z.object({ path: text, hub: text, hubConfig: text, revision: text, split: text }),
  phases: z.array(z.object({ params: z.object({}) })),
  tasks: z.record(z.string(), z.object({ name: z.string(), phase: z.string(), capability: z.string() })),
});

export type BenchmarkOutcome = RunOutcome<EpisodeRow[]> & { figures: BenchmarkFigures };

export async function startBenchmark(
  request: BenchmarkRequest,
  { settings, outputDir }: { settings: RunSettings; outputDir?: string },
  context: RunContext,
): Promise<BenchmarkOutcome> {
  if (outputDir !== undefined && !new RunFolder(outputDir).hasPlan && existsSync(join(outputDir, OUTPUT)))
    throw new SetupError(`${outputDir} already has ${OUTPUT}; choose another --output_dir`);
  for (const { params } of request.phases) refuseBadParams(params);
  const { path } = request.dataset;
  const spec = { ...request.dataset, path: path && resolve(path) };
  const stored: StoredBenchmark = { ...request, dataset: spec, tasks: {} };
  const dataset = openDataset(spec);
  // First, so that a missing key shows before a download.
  const cast = await benchmarkCast(settings, stored, dataset, context.env);
  const hasAgent = request.command !== "judge" && settings.subjects.some(({ agent }) => agent !== "oracle");
  if (hasAgent && settings.judgeModel === undefined)
    context.observer.onWarning("with no --judge_model, an episode whose wording is not the oracle's gets no verdict");
  const { cases, tasks } = await survey(dataset, request.phases, context);
  stored.tasks = tasks;
  const frontEnd = { command: commandOf(request.command), settings: stored };
  const plan: RunPlan = { version: FORMAT_VERSION, ...settings, identities: cast.identities, cases, frontEnd };
  return finish(await beginRun({ plan, cast, outputDir, ...partsOf(plan, stored) }, context), stored);
}

export async function resumeBenchmark(
  command: BenchmarkRequest["command"],
  request: { path: string; limits: Partial<Limits>; endpoint?: string },
  context: RunContext,
): Promise<BenchmarkOutcome> {
  requireMadeBy(commandOf(command), new RunFolder(request.path).readPlan(), request.path);
  const stored = new RunFolder(request.path).readSettings<StoredBenchmark>(storedShape);
  const dataset = openDataset(stored.dataset);
  const restore: Restore = async (plan) => {
    const cast = await benchmarkCast(plan, stored, dataset, context.env);
    // Listing fetches again what has left the hub's cache.
    const gone = Object.values(stored.tasks).filter(({ name }) => dataset.needsHub?.(name));
    for (const config of new Set(gone.map((task) => task.config))) await dataset.list(config);
    return { cast, ...partsOf(plan, stored) };
  };
  return finish(await resumeRun({ ...request, restore }, context), stored);
}

function commandOf(name: BenchmarkRequest["command"]): string {
  return `are benchmark ${name}`;
}

function partsOf(plan: RunPlan, { tasks }: StoredBenchmark): Omit<Awaited<ReturnType<Restore>>, "cast"> {
  const ranOracle = plan.subjects.every(({ agent }) => agent === "oracle");
  const unloaded = refusal("the file was not loaded");
  return {
    // The cast loads each file when its turn comes.
    cases: plan.cases.map((testCase) => ({ testCase, scenario: unloaded, inputs: null })),
    present(entries: readonly JournalEntry[]) {
      const rows = entries.map(({ row }): BenchmarkRow => {
        const { name, capability } = tasks[row.fingerprint] as Task;
        return Object.assign(row, { source: basename(name), capability });
      });
      const benchmark = figuresOf(rows);
      return { extraResults: { benchmark }, report: renderReport(rows, benchmark, ranOracle) };
    },
  };
}

/** Writes output.jsonl; for all of Gaia2, also one for each phase and config, where ARE puts them. */
function finish(run: RunOutcome, { command, tasks }: StoredBenchmark): BenchmarkOutcome {
  const outcome = withRowsLoaded(run);
  const rows = outcome.results.episodes as BenchmarkRow[];
  const folder = new RunFolder(outcome.path);
  folder.write(OUTPUT, renderOutput(rows, outcome.path));
  const placeOf = ({ fingerprint }: BenchmarkRow): string => {
    const { phase, config = "" } = tasks[fingerprint] as Task;
    return join(phase, config, OUTPUT);
  };
  if (command === "gaia2-run")
    for (const [place, part] of groupBy(rows, placeOf)) folder.write(place, renderOutput(part, outcome.path));
  const { benchmark: figures } = outcome.results as typeof outcome.results & { benchmark: BenchmarkFigures };
  return { ...outcome, figures };
}
