import { join } from "node:path";
import { createRedactor } from "@are-sim/agents";
import { type JsonObject, toJson } from "@are-sim/core";
import {
  type EvalOutcome,
  type Evaluation,
  e2eOf,
  evaluate,
  goldenOf,
  placesOf,
  routingOf,
  routingScores,
  storedEvaluation,
  sweepOf,
  withSecrets,
} from "@are-sim/queue";
import { exitCodeOf, formatCost, formatPercent, type RunContext, totalCost } from "@are-sim/runner";
import { EVAL_DEFAULTS } from "../arguments/eval-commands.ts";
import type { Flags } from "../arguments/flags.ts";
import { givenLimits } from "../arguments/settings.ts";
import { taskSettingsOf } from "../arguments/task-settings.ts";
import { gateCode, INTERRUPTED, showBaselineUpdate, showGateFindings } from "../terminal/gate.ts";
import { whereToLook, writeExports } from "../terminal/outcome.ts";
import { formatTable, hideSecrets, oneLine, print, printJson, printProgress } from "../terminal/output.ts";
import { paintStatus } from "../terminal/progress.ts";
import { runContext } from "../terminal/run-context.ts";

const EVALUATIONS: Record<Evaluation["name"], (flags: Flags, context: RunContext) => Evaluation> = {
  sweep: ({ n = EVAL_DEFAULTS.n, factCheck, task }, context) => sweepOf(n, factCheck !== false, context, task),
  golden: ({ judge }) => goldenOf(judge !== false),
  routing: (_flags, { env }) => routingOf(env),
  e2e: (_flags, { env }) => e2eOf(env),
};

export async function runEvaluation(name: Evaluation["name"], given: Flags): Promise<void> {
  const begun = given.resume === undefined ? undefined : storedEvaluation(name, given.resume);
  const { n, factCheck, judge: usesJudge, task } = (begun?.choices ?? given) as Flags;
  const choices = { n, factCheck, judge: usesJudge, task };
  const flags = { ...given, ...choices };
  const context = { ...runContext(flags), env: await withSecrets(process.env) };
  hideSecrets(createRedactor(context.env));
  const { root } = placesOf(context.env);
  const { gate, updateBaseline, judge_model: judge = EVAL_DEFAULTS.judge } = flags;
  const judgeModel = flags.judge === false ? undefined : judge.includes("/") ? judge : `claude-code/${judge}`;
  const request = {
    ...{ gate, updateBaseline, ids: flags.task, outputDir: flags.output_dir },
    choices: toJson(choices) as JsonObject,
    resume: flags.resume === undefined ? undefined : { path: flags.resume, limits: givenLimits(flags) },
    settings: begun?.plan ?? taskSettingsOf({ ...flags, judge_model: judgeModel }, EVAL_DEFAULTS),
    runsDir: flags.runsDir ?? join(root, "runs"),
    baselinesDir: flags.baselinesDir ?? join(root, "baselines"),
  };
  // Newer notes must not take the place of those that a sweep began with.
  const ids = begun?.plan.cases.map(({ source }) => source.id) ?? task;
  const outcome = await evaluate(EVALUATIONS[name]({ ...flags, task: ids }, context), request, context);
  show(name, outcome, flags);
  await writeExports(outcome.results, flags);

  // A sweep reports on past work, as a suite does. The others are tests.
  const ungated = name === "sweep" ? 0 : exitCodeOf(outcome.results);
  process.exitCode ??= context.signal.aborted
    ? INTERRUPTED
    : gate
      ? gateCode(outcome.regressions, outcome.uncompared, "have no verdict")
      : ungated;
}

function show(
  name: Evaluation["name"],
  { path, results, regressions, noise, mismatches, baselinePath, baselineNotes }: EvalOutcome,
  flags: Flags,
): void {
  const { episodes } = results;
  const routing = name === "routing" ? routingScores(episodes) : undefined;
  const say = flags.json ? printProgress : print;
  if (flags.json) printJson({ ...results, routing, regressions, noise, baseline_mismatch: mismatches });
  for (const { status, scenario, rationale, notes = [] } of flags.json ? [] : episodes) {
    print(`${paintStatus(status)} ${oneLine(`${scenario}: ${rationale}`, 400)}`);
    for (const note of notes) print(`  ${oneLine(note, 400)}`);
  }
  if (routing) {
    const rows = routing.map(({ skill, precision, recall, samples }) => [
      skill,
      formatPercent(precision),
      formatPercent(recall),
      String(samples),
    ]);
    say(`\n${formatTable([["Skill", "Precision", "Recall", "Samples"], ...rows])}`);
  }
  const cost = totalCost(episodes.map(({ usage }) => usage.costUsd));
  say(
    `\n${episodes.filter(({ status }) => status === "pass").length}/${episodes.length} passed. Cost ${formatCost(cost)}.`,
  );
  showGateFindings(say, { regressions, noise, mismatches });
  if (flags.updateBaseline) showBaselineUpdate(say, baselinePath, baselineNotes, "case");
  say(whereToLook(path));
}
