import { SetupError } from "@are-sim/core";
import { DEFAULTS } from "@are-sim/core/defaults";
import type { Limits, RunSettings } from "@are-sim/runner";
import type { Flags } from "./flags.ts";

export function settingsOf(flags: Flags): RunSettings {
  const { model: models = [null] } = flags;
  const agents = flags.agent ?? [flags.model ? "default" : "oracle"];
  const subjects = agents.flatMap((agent) =>
    agent === "oracle" ? [{ agent, model: null }] : models.map((model) => ({ agent, model })),
  );
  if (flags.model && subjects.every(({ model }) => model === null))
    throw new SetupError("the oracle uses no model; leave out -m or -a");
  return {
    subjects,
    repeat: flags.repeat ?? 1,
    passK: flags.passK,
    seed: flags.seed ?? 0,
    generationTime: flags.simulated_generation_time_mode ?? "fixed",
    ...connectionOf(flags),
    limits: { ...DEFAULTS, ...givenLimits(flags) },
  };
}

export function connectionOf(
  flags: Flags,
): Pick<RunSettings, "provider" | "endpoint" | "billing" | "judgeModel" | "judgeEndpoint"> {
  const { provider, endpoint, billing, judge_model: judgeModel, judge_endpoint: judgeEndpoint } = flags;
  return { provider, endpoint, billing, judgeModel, judgeEndpoint };
}

export function givenLimits(flags: Flags): Partial<Limits> {
  const limits = {
    maxSteps: flags.maxSteps,
    timeoutSeconds: flags.timeout,
    maxCostUsd: flags.maxCost,
    maxUnpricedTokens: flags.maxUnpricedTokens,
    concurrency: flags.max_concurrent_scenarios,
    concurrencyOnWorkers: flags.max_concurrent_scenarios,
  } satisfies Record<keyof Limits, unknown>;
  return Object.fromEntries(Object.entries(limits).filter(([, value]) => value !== undefined));
}
