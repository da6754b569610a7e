import { diagnoseClaude } from "@are-sim/agents";
import { messageOf, SetupError } from "@are-sim/core";
import { countOf, createRedactor, updateBaseline } from "@are-sim/runner";
import {
  detailsOf,
  gatedResultsOf,
  headlineOf,
  outcomeOf,
  readSuite,
  rescoreRun,
  resumeSuite,
  runSuite,
  type SuiteOutcome,
  taskTable,
} from "@are-sim/suite";
import type { Flags } from "../arguments/flags.ts";
import { resumeRequestOf, settingsOf } from "../arguments/settings.ts";
import { agentsOf } from "../config/agents.ts";
import { runContext, withWorkers } from "../host/context.ts";
import { adviceOn, resumeFlags } from "../terminal/advice.ts";
import { showDiagnoses } from "../terminal/diagnoses.ts";
import { gateCode, INTERRUPTED, showBaselineUpdate, showGateFindings } from "../terminal/gate.ts";
import { whereToLook, writeExports } from "../terminal/outcome.ts";
import {
  formatTable,
  hideSecrets,
  oneLine,
  paint,
  print,
  printError,
  printJson,
  printProgress,
  printWarning,
} from "../terminal/output.ts";
import { shellWord } from "../terminal/shell-word.ts";

export async function run(flags: Flags, file: string | undefined): Promise<void> {
  const { gate, updateBaseline, baselinesDir = "baselines", resume } = flags;
  if (file === undefined && resume === undefined) throw new SetupError("name a suite file, or a run to --resume");
  if (file !== undefined && resume !== undefined)
    throw new SetupError(`--resume goes on with the suite as it was, so leave out ${file}`);
  const context = await withWorkers(flags, runContext(flags, { wordFor: (row) => outcomeOf(detailsOf(row)) }));
  const use = { gate, updateBaseline, baselinesDir };
  const namesProvider = flags.model?.some((name) => name.includes("/"));
  const settings = settingsOf(
    { ...flags, agent: [namesProvider ? "default" : "claude-code"] },
    await agentsOf(flags, context.perform),
  );
  if (settings.subjects.length > 1)
    throw new SetupError("a suite takes one -a and one -m; run it twice, then use are compare");
  if (flags.provider !== undefined && settings.subjects[0]?.agent === "claude-code")
    throw new SetupError("Claude Code takes no --provider; pass -m provider/model, or -a default");
  const request = {
    taskIds: flags.task,
    repeat: flags.repeat,
    judge: flags.judge !== false && { model: flags.judgeModel, endpoint: flags.judgeEndpoint },
    runsDir: flags.runsDir ?? "runs",
    outputDir: flags.outputDir,
  };
  const outcome =
    resume === undefined
      ? await runSuite({ ...use, ...request, file: file as string, settings }, context)
      : await resumeSuite({ ...use, ...resumeRequestOf(resume, flags) }, context);

  conclude(outcome, flags);
  if (!flags.json)
    for (const line of adviceOn(outcome.results.episodes, resumeCommand(outcome.path, flags), "samples")) print(line);
  await writeExports(outcome.results, flags);
  process.exitCode ??= context.signal.aborted
    ? INTERRUPTED
    : gate
      ? gateCode(outcome.results.regressions, cutShortIn(outcome), "were cut short")
      : 0;
}

/** The tasks with a baseline entry that the run stopped before. */
function cutShortIn({ results: { results }, baseline }: SuiteOutcome): string[] {
  return results.flatMap((result) => {
    const isCutShort = (result.samples ?? [result]).some(({ incomplete, run_ok }) => incomplete && !run_ok);
    return baseline?.[result.task] && isCutShort ? result.task : [];
  });
}

/** With the baseline's flags, which a run does not store. */
function resumeCommand(path: string, { gate, updateBaseline, baselinesDir, redis }: Flags): string {
  const words = [
    `are suite run ${resumeFlags(path, { redis })}`,
    gate && "--gate",
    updateBaseline && "--update-baseline",
    baselinesDir && `--baselines-dir ${shellWord(baselinesDir)}`,
  ];
  return words.filter(Boolean).join(" ");
}

export function rescore(flags: Flags, path: string): void {
  const redact = createRedactor(process.env);
  hideSecrets(redact);
  conclude(
    rescoreRun({
      path,
      suiteFile: flags.suite,
      baselinesDir: flags.baselinesDir ?? "baselines",
      redact,
      warn: printWarning,
    }),
    flags,
  );
}

export function validate(files: readonly string[]): void {
  for (const file of files) {
    try {
      const { suite, errors, warnings } = readSuite(file);
      for (const warning of warnings) printWarning(warning);
      for (const error of errors) printError(error);
      if (suite) print(`${paint("green", "ok")} ${oneLine(file)}: ${countOf(suite.tasks.length, "task")}`);
      else process.exitCode = 2;
    } catch (error) {
      printError(messageOf(error));
      process.exitCode = 2;
    }
  }
}

export function doctor({ billing = "subscription" }: Flags): void {
  showDiagnoses(diagnoseClaude(billing, process.env));
}

function conclude({ path, suite, results, baselinePath }: Omit<SuiteOutcome, "entries" | "plan">, flags: Flags): void {
  const say = flags.json ? printProgress : print;
  if (flags.json) printJson(results);
  else print(`\n${formatTable(taskTable(results.results))}\n\n${headlineOf(results)}`);
  for (const { task, error, incomplete_reason, checks } of flags.json ? [] : results.results) {
    const problems = [
      error,
      incomplete_reason,
      ...checks.map(({ id, passed, detail }) => !passed && `failed ${id}: ${detail}`),
    ];
    for (const problem of new Set(problems)) if (problem) print(`  ${oneLine(`${task}: ${problem}`, 400)}`);
  }
  showGateFindings(say, { ...results, mismatches: results.baseline_mismatch ?? [] });
  if (flags.updateBaseline) {
    const notes = updateBaseline(baselinePath, gatedResultsOf(suite, results), results.run);
    showBaselineUpdate(say, baselinePath, notes, "task");
  }
  say(whereToLook(path));
}
