import { createModel, type Env } from "@are-sim/agents";
import { AreError, runEpisode, Scenario, type ScenarioClass, SetupError } from "@are-sim/core";
import { assembleCast, type Cast, type RunSettings } from "@are-sim/runner";
import { exportAreTrace } from "../file/export.ts";
import { parseAreFile, readKnownAreText } from "../file/read.ts";
import { scenarioOf } from "../file/scenario.ts";
import type { Dataset } from "./dataset.ts";
import { ARE_TRACE } from "./report.ts";
import type { StoredBenchmark } from "./run-benchmark.ts";
import type { Task } from "./tasks.ts";
import { traceScenarioOf } from "./trace-scenario.ts";

/** The run's ordinary cast, which loads each file when its turn comes. A file that does not load costs only its own episodes. */
export async function benchmarkCast(
  settings: RunSettings,
  stored: StoredBenchmark,
  dataset: Pick<Dataset, "pathOf">,
  env: Env,
): Promise<Cast> {
  const cast = await assembleCast(settings, env, stored.command === "judge" ? {} : undefined);
  const { expertModel: expert } = stored;
  if (expert && cast.models.length === 0) throw new SetupError("--a2a_model needs -a default or -a react, with -m");
  const forkModel = expert && createModel(expert.model, { ...expert, billing: settings.billing, env });
  const warned = new Set<string>();
  return {
    ...cast,
    redirected: [...(cast.redirected ?? []), ...(forkModel?.hasCustomAddress ? ["the --a2a_model"] : [])],
    async play(spec, _unloaded, options, folder) {
      try {
        const { name, contentHash = "", problem } = stored.tasks[spec.fingerprint] as Task;
        if (problem !== undefined) throw new SetupError(problem);
        const path = dataset.pathOf(name);
        const file = parseAreFile(readKnownAreText(path, contentHash), path);
        const scenario = stored.command === "judge" ? traceScenarioOf(file) : scenarioOf(file, { isBenchmark: true });
        const onWarning = (message: string): void => {
          if (warned.size < warned.add(message).size) options.onWarning?.(message);
        };
        // A worker is given the files' contents. Here they are captured for each episode.
        const inputs = options.inputs ?? undefined;
        const result = await cast.play(spec, scenario, { ...options, inputs, forkModel, onWarning }, folder);
        if (!stored.exportsTraces) return result;
        const { agent, sample, params } = spec;
        const trace = exportAreTrace(file, result.events, { ...result, ...agent, sample, params });
        return { ...result, artifacts: { ...result.artifacts, [ARE_TRACE]: JSON.stringify(trace) } };
      } catch (error) {
        if (!(error instanceof SetupError)) throw error;
        return runEpisode(refusal(error.message), { ...options, params: {} });
      }
    },
  };
}

/** A scenario that ends as an `error`, for this reason. */
export function refusal(reason: string): ScenarioClass {
  return class Refusal extends Scenario {
    initAndPopulateApps(): never {
      throw new AreError(reason);
    }
    buildEventsFlow(): void {}
    validate(): never {
      throw new AreError(reason);
    }
  };
}
