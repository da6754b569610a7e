import { SetupError } from "@are-sim/core";
import type { RunSettings } from "@are-sim/runner";
import type { Flags } from "./flags.ts";
import { TASK_DEFAULTS } from "./queue-commands.ts";
import { settingsOf } from "./settings.ts";

/** The queue's one agent: Claude Code, unless the model names a provider. */
export function taskSettingsOf(
  given: Flags,
  limits: Pick<Flags, "maxCost" | "timeout" | "max_concurrent_scenarios">,
): RunSettings {
  const { model = [TASK_DEFAULTS.model] } = given;
  const agent = given.agent ?? [model[0]?.includes("/") ? "default" : "claude-code"];
  const { maxCost, timeout, max_concurrent_scenarios } = limits;
  const settings = settingsOf({ maxCost, timeout, max_concurrent_scenarios, ...given, agent, model });
  if (settings.subjects.length > 1) throw new SetupError("the queue takes one -a and one -m");
  return settings;
}
