import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { SetupError } from "@are-sim/core";
import {
  type BenchmarkOutcome,
  type BenchmarkRequest,
  figuresTable,
  GAIA2_PHASES,
  overallSentence,
  resumeBenchmark,
  startBenchmark,
} from "@are-sim/gaia2";
import { exitCodeOf, ORACLE_NOTICE, type RunSettings } from "@are-sim/runner";
import { BENCHMARK_DEFAULTS, type BenchmarkCommand, type BenchmarkFlags } from "../arguments/benchmark-commands.ts";
import { givenLimits, settingsOf } from "../arguments/settings.ts";
import { adviceOn, resumeFlags } from "../terminal/advice.ts";
import { whereToLook, writeExports } from "../terminal/outcome.ts";
import { formatTable, print, printJson } from "../terminal/output.ts";
import { runContext, withExecutor } from "../terminal/run-context.ts";

export async function benchmark(command: BenchmarkCommand, given: BenchmarkFlags): Promise<void> {
  const flags = { ...given, timeout: given.scenario_timeout };
  const context = await withExecutor(flags, runContext(flags));
  const { resume: path, endpoint, output_dir: outputDir } = flags;
  const outcome =
    path === undefined
      ? await startBenchmark(requestOf(command, flags), { settings: settingsFor(command, flags), outputDir }, context)
      : await resumeBenchmark(command, { path, limits: givenLimits(flags), endpoint }, context);
  process.exitCode = exitCodeOf(outcome.results);
  if (flags.json) printJson(outcome.results);
  else show(command, outcome, flags);
  await writeExports(outcome.results, flags);
}

function requestOf(command: BenchmarkCommand, flags: BenchmarkFlags): BenchmarkRequest {
  const { dataset: path = flags.dataset_path, hfDataset: hub = flags.hf, hfRevision: revision, limit } = flags;
  const lendsApps = command === "judge" && path && hub;
  const { hfConfig: config = flags.config, hfSplit: split = flags.split } = lendsApps ? {} : flags;
  const { noise, a2a_app_prop } = flags;
  const { a2a_model: model, a2a_model_provider: provider, a2a_endpoint: endpoint } = flags;
  if (!path === !hub && !lendsApps) throw new SetupError("name one dataset, with -d or with --hf-dataset");
  if (!hub && revision !== undefined) throw new SetupError("--hf-revision needs --hf-dataset");
  if (model === undefined && (provider ?? endpoint) !== undefined)
    throw new SetupError("--a2a_model_provider and --a2a_endpoint need --a2a_model");
  if (model !== undefined && command === "run" && !a2a_app_prop)
    throw new SetupError("--a2a_model needs an --a2a_app_prop above 0");
  const params = { ...(noise && { noise }), ...(a2a_app_prop ? { a2a_app_prop } : {}) };
  const files = flags.files && contentsAt(flags.files);
  const configs = config === undefined ? undefined : [config];
  const phases = command === "gaia2-run" ? GAIA2_PHASES : [{ name: "standard", configs, params } as const];
  return {
    command,
    dataset: {
      path: path || undefined,
      hub,
      hubConfig: lendsApps ? flags.hfConfig : undefined,
      revision,
      split,
      limit,
    },
    phases: phases.map((phase) => ({
      ...phase,
      params: { ...flags.kwargs, ...(files && { files }), ...phase.params },
    })),
    exportsTraces: flags.trace_dump_format === "hf",
    expertModel: model === undefined ? undefined : { model, provider, endpoint },
  };
}

/** Absolute, so that the run can be resumed from another folder. */
function contentsAt(place: string): string {
  if (place.startsWith("hf://")) return place;
  if (existsSync(place)) return resolve(place);
  throw new SetupError(`there is no folder ${place}`);
}

function settingsFor(command: BenchmarkCommand, flags: BenchmarkFlags): RunSettings {
  const { judge_provider: provider, judge_model: judge } = flags;
  if (provider !== undefined && judge === undefined) throw new SetupError("--judge_provider needs --judge_model");
  const isRouted = provider === undefined || provider === "local" || judge?.startsWith(`${provider}/`);
  const settings = settingsOf({
    simulated_generation_time_mode: "measured",
    maxSteps: BENCHMARK_DEFAULTS.maxSteps,
    ...flags,
    ...(command === "judge" && { agent: ["stored trace"] }),
    timeout: flags.timeout ?? BENCHMARK_DEFAULTS.timeoutSeconds,
    repeat: command === "judge" ? 1 : (flags.num_runs ?? BENCHMARK_DEFAULTS.runs),
    judge_model: isRouted ? judge : `${provider}/${judge}`,
  });
  if (settings.subjects.length > 1)
    throw new SetupError("a benchmark takes one -m and one -a; run it for each, then use are compare");
  return settings;
}

function show(command: BenchmarkCommand, { path, results, figures }: BenchmarkOutcome, flags: BenchmarkFlags): void {
  print(`\n${formatTable(figuresTable(figures))}\n\n${overallSentence(figures)}`);
  if (results.episodes.every(({ agent }) => agent === "oracle")) print(ORACLE_NOTICE);
  print(whereToLook(path));
  for (const line of adviceOn(results.episodes, `are benchmark ${command} ${resumeFlags(path, flags)}`)) print(line);
}
