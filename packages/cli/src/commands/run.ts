import { type JsonObject, toJson } from "@are-sim/core";
import { type RunContext, type RunOutcome, restoreScenarios, resumeRun, startRun } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { givenLimits, settingsOf } from "../arguments/settings.ts";
import { exportTraces } from "../scenarios/export-traces.ts";
import { loadSource, selectScenarios } from "../scenarios/select.ts";
import { showOutcome } from "../terminal/outcome.ts";
import { runContext, withExecutor } from "../terminal/run-context.ts";

export async function run(flags: Flags): Promise<void> {
  const context = await withExecutor(flags, runContext(flags));
  const outcome = await (flags.resume === undefined ? start(flags, context) : resume(flags.resume, flags, context));
  await showOutcome(outcome, flags);
  if (flags.export) await exportTraces(outcome, flags);
}

function resume(path: string, flags: Flags, context: RunContext): Promise<RunOutcome> {
  const restore = restoreScenarios(loadSource, context.env);
  return resumeRun({ path, restore, limits: givenLimits(flags), endpoint: flags.endpoint }, context);
}

async function start(flags: Flags, context: RunContext): Promise<RunOutcome> {
  const settings = settingsOf(flags);
  const paths = [...(flags.scenarioFile ?? [])];
  for (const url of flags.hfUrl ?? []) paths.push(await (await import("@are-sim/gaia2/file")).downloadAreScenario(url));
  const scenarios = await selectScenarios(flags.scenarioId, paths);
  const { files, noise, a2a_app_prop } = flags;
  const fromFlags = toJson({ files, noise, a2a_app_prop }) as JsonObject;
  const paramSets = (flags.multi_kwargs ?? [{}]).map((params) => ({ ...flags.kwargs, ...fromFlags, ...params }));
  return startRun({ scenarios, paramSets, settings, outputDir: flags.output_dir }, context);
}
