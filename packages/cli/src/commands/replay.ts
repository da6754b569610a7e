import { SetupError } from "@are-sim/core";
import { replayRun } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { connectionOf, givenLimits } from "../arguments/settings.ts";
import { runContext } from "../host/context.ts";
import { exportTraces } from "../scenarios/export-traces.ts";
import { showOutcome } from "../terminal/outcome.ts";

export async function replay(flags: Flags, path: string): Promise<void> {
  const { forkAt, episode, model: [model, ...otherModels] = [] } = flags;
  if (model !== undefined && (forkAt === undefined || otherModels.length > 0))
    throw new SetupError("a replay takes one -m, and only with --fork-at");
  const context = runContext(flags, { movedTo: flags.scenarioFile });
  const fork = forkAt === undefined ? undefined : { afterSteps: forkAt, model };
  const live = { ...connectionOf(flags), limits: givenLimits(flags) };
  const outcome = await replayRun({ path, outputDir: flags.outputDir, episode, fork, live }, context);
  await showOutcome(outcome, flags, { canResume: fork !== undefined });
  if (flags.export) await exportTraces(outcome, flags);
}
