import { SetupError } from "@are-sim/core";
import { type LoadedScenario, replayRun, type ScenarioSource } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { connectionOf, givenLimits } from "../arguments/settings.ts";
import { exportTraces } from "../scenarios/export-traces.ts";
import { loadSource, selectScenarios } from "../scenarios/select.ts";
import { showOutcome } from "../terminal/outcome.ts";
import { runContext } from "../terminal/run-context.ts";

export async function replay(flags: Flags, path: string): Promise<void> {
  const { forkAt, episode, model: [model, ...otherModels] = [] } = flags;
  if (model !== undefined && (forkAt === undefined || otherModels.length > 0))
    throw new SetupError("a replay takes one -m, and only with --fork-at");
  const context = runContext(flags);
  const given = flags.scenarioFile ? await selectScenarios([], flags.scenarioFile) : [];
  const load = async (source: ScenarioSource): Promise<LoadedScenario> =>
    given.find((each) => each.source.id === source.id) ?? loadSource(source);
  const fork = forkAt === undefined ? undefined : { afterSteps: forkAt, model };
  const live = { ...connectionOf(flags), limits: givenLimits(flags) };
  const outcome = await replayRun({ path, load, outputDir: flags.output_dir, episode, fork, live }, context);
  await showOutcome(outcome, flags, { canResume: fork !== undefined });
  if (flags.export) await exportTraces(outcome, flags);
}
