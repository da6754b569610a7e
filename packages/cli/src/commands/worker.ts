import { SetupError } from "@are-sim/core";
import { DEFAULTS } from "@are-sim/core/defaults";
import { endLoopsOnSecondSignal, type LoadedScenario } from "@are-sim/runner";
import { parseRedisUrl, work } from "@are-sim/runner/redis";
import type { WorkerFlags } from "../arguments/worker-command.ts";
import { findScenarioFiles } from "../scenarios/discover.ts";
import { loadFile } from "../scenarios/load-file.ts";
import { interruptSignal } from "../terminal/interrupt.ts";
import { hideSecrets, oneLine, printProgress, printWarning } from "../terminal/output.ts";
import { BUILD } from "../workers/build.ts";
import { stageOpener } from "../workers/front-ends.ts";

export async function worker(flags: WorkerFlags): Promise<void> {
  if (flags.redis === undefined) throw new SetupError("name the Redis to take episodes from, with --redis URL");
  const address = parseRedisUrl(flags.redis, process.env);
  hideSecrets(address.redact);
  // An agent's program inherits the environment.
  delete process.env.ARE_REDIS_PASSWORD;
  const own: LoadedScenario[] = [];
  for (const file of [...(flags.scenarioFile ?? []), ...findScenarioFiles()]) own.push(...(await loadFile(file)));
  const { agent: agents = [], endpoint: endpoints = [], judge_endpoint: judgeEndpoints = [] } = flags;
  endLoopsOnSecondSignal();
  await work({
    address,
    version: BUILD,
    slots: flags.max_concurrent_scenarios ?? DEFAULTS.concurrency,
    permits: { agents, endpoints, judgeEndpoints },
    env: process.env,
    openStage: stageOpener(own, flags.trustSuites === true),
    drain: interruptSignal(),
    say: (message) => printProgress(oneLine(message)),
    warn: printWarning,
  });
}
