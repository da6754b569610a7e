import { type JsonObject, SetupError, toJson } from "@are-sim/core";
import { formatSpending, spendingOf } from "@are-sim/runner";
import type { ModelsWord } from "@are-sim/scenarios/audit";
import type { Flags } from "../arguments/flags.ts";
import { runContext } from "../host/context.ts";
import { oneLine, printProgress } from "../terminal/output.ts";
import { shellWord } from "../terminal/shell-word.ts";
import { start } from "./run.ts";

/** Runs the model's part as a scenario, so that it has a run's limits, trace and replay. */
export async function askModel(
  given: Flags & { user?: boolean; policy?: string },
  path: string | undefined,
): Promise<ModelsWord> {
  const { user, policy, model = [], agent = [] } = given;
  if (model.length > 1 || agent.length > 1) throw new SetupError("an audit takes one -m and one -a");
  const kwargs = toJson({ path, user, policy }) as JsonObject;
  // Stdout is kept for the audit, whatever its format.
  const flags: Flags = { ...given, scenarioId: ["scenario_claude_setup_review"], kwargs, json: true };
  const context = runContext(flags);
  const outcome = await start(flags, context).finally(context.close);
  const [row] = outcome.results.episodes;
  const spending = row ? ` ${formatSpending(spendingOf(row))}` : "";
  printProgress(oneLine(`The model: ${row?.rationale ?? "it did not run"}.${spending}`));
  printProgress(oneLine(`To see each step: are view ${shellWord(outcome.path)}`));
  const { findings = [] } = (row?.details ?? {}) as Partial<ModelsWord>;
  return { findings, isWhole: row?.status === "pass" };
}
