import { restoreScenarios, resumeRun, startRun } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { givenLimits, settingsOf } from "../arguments/settings.ts";
import { loadSource, selectScenarios } from "../scenarios/select.ts";
import { showOutcome } from "../terminal/outcome.ts";
import { printWarning } from "../terminal/output.ts";
import { runContext } from "../terminal/run-context.ts";

export async function run(flags: Flags): Promise<void> {
  const context = runContext(flags);
  if (flags.export) printWarning("-e does nothing: every trace is stored, in are-sim's own format");
  if (flags.resume !== undefined) {
    return showOutcome(
      await resumeRun(
        {
          path: flags.resume,
          restore: restoreScenarios(loadSource, context.env),
          limits: givenLimits(flags),
          endpoint: flags.endpoint,
        },
        context,
      ),
      flags,
    );
  }
  const settings = settingsOf(flags);
  const scenarios = await selectScenarios(flags.scenarioId, flags.scenarioFile);
  const paramSets = (flags.multi_kwargs ?? [{}]).map((params) => ({ ...flags.kwargs, ...params }));
  return showOutcome(await startRun({ scenarios, paramSets, settings, outputDir: flags.output_dir }, context), flags);
}
