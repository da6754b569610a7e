import { SetupError } from "@are-sim/core";
import { DEFAULTS } from "@are-sim/core/defaults";
import { createRedactor, type Limits, type RunContext, type RunSettings, resumeRun, startRun } from "@are-sim/runner";
import { loadSource, selectScenarios } from "../scenarios/select.ts";
import { interruptSignal } from "../terminal/interrupt.ts";
import { showOutcome } from "../terminal/outcome.ts";
import { hideSecrets, printWarning, reserveStdout } from "../terminal/output.ts";
import { progressObserver } from "../terminal/progress.ts";
import type { RunFlags } from "./options.ts";

export async function runCommand(flags: RunFlags): Promise<void> {
  if (flags.json) reserveStdout("for results");
  if (flags.export) printWarning("-e does nothing: every trace is stored, in are-sim's own format");
  const context = runContext({
    signal: interruptSignal(),
    isQuiet: /^(warning|error|critical)$/i.test(flags.logLevel ?? ""),
  });
  if (flags.resume !== undefined) {
    showOutcome(await resumeRun({ path: flags.resume, load: loadSource, limits: givenLimits(flags) }, context), {
      asJson: flags.json,
    });
    return;
  }
  const settings = settingsOf(flags);
  const scenarios = await selectScenarios(flags.scenarioId, flags.scenarioFile);
  const paramSets = (flags.multi_kwargs ?? [{}]).map((params) => ({ ...flags.kwargs, ...params }));
  showOutcome(await startRun({ scenarios, paramSets, settings, outputDir: flags.output_dir }, context), {
    asJson: flags.json,
  });
}

export function runContext({ signal, isQuiet }: { signal: AbortSignal; isQuiet?: boolean }): RunContext {
  hideSecrets(createRedactor(process.env));
  return {
    observer: isQuiet ? { onWarning: printWarning } : progressObserver(),
    signal,
    env: process.env,
  };
}

export function settingsOf(flags: RunFlags): RunSettings {
  const { model: models = [null], provider, endpoint } = flags;
  const agents = flags.agent ?? [flags.model ? "default" : "oracle"];
  const subjects = agents.flatMap((agent) =>
    agent === "oracle" ? [{ agent, model: null }] : models.map((model) => ({ agent, model })),
  );
  if (flags.model && subjects.every(({ model }) => model === null))
    throw new SetupError("the oracle uses no model; leave out -m or -a");
  return {
    subjects,
    repeat: flags.repeat ?? 1,
    seed: flags.seed ?? 0,
    generationTime: flags.simulated_generation_time_mode ?? "fixed",
    provider,
    endpoint,
    billing: flags.billing,
    judgeEndpoint: flags.judge_endpoint,
    judgeModel: flags.judge_model,
    limits: { ...DEFAULTS, ...givenLimits(flags) },
  };
}

function givenLimits(flags: RunFlags): Partial<Limits> {
  const limits = {
    maxSteps: flags.maxSteps,
    timeoutSeconds: flags.timeout,
    maxCostUsd: flags.maxCost,
    maxUnpricedTokens: flags.maxUnpricedTokens,
    concurrency: flags.max_concurrent_scenarios,
  } satisfies Record<keyof Limits, unknown>;
  return Object.fromEntries(Object.entries(limits).filter(([, value]) => value !== undefined));
}
