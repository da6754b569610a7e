import { SetupError } from "@are-sim/core";
import type { RunSettings } from "@are-sim/runner";
import { TASK_DEFAULTS } from "./defaults.ts";
import type { Flags } from "./flags.ts";
import { settingsOf } from "./settings.ts";

/** The queue's one agent: Claude Code, unless the model names a provider. */
export function taskSettingsOf(
  given: Flags,
  limits: Pick<Flags, "maxCost" | "timeout" | "maxConcurrentScenarios">,
): RunSettings {
  const { model = [TASK_DEFAULTS.model] } = given;
  const agent = given.agent ?? [model[0]?.includes("/") ? "default" : "claude-code"];
  const { maxCost, timeout, maxConcurrentScenarios } = limits;
  const settings = settingsOf({ maxCost, timeout, maxConcurrentScenarios, ...given, agent, model });
  if (settings.subjects.length > 1) throw new SetupError("the queue takes one -a and one -m");
  return { ...settings, limits: { ...settings.limits, hasGivenCap: given.maxCost !== undefined || undefined } };
}
