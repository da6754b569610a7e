import { withStandInKeys } from "@are-sim/agents";
import type { RunContext } from "@are-sim/runner";
import { parseRedisUrl, redisExecutor } from "@are-sim/runner/redis";
import { type Flags, WORKER_DEFAULTS } from "../arguments/flags.ts";
import { hideSecrets } from "../terminal/output.ts";
import { BUILD } from "./build.ts";
import { shipmentOf } from "./front-ends.ts";

/** The context of a run whose episodes go to workers. */
export function throughRedis(url: string, flags: Flags, context: RunContext): RunContext {
  const { stallTimeout = WORKER_DEFAULTS.stallSeconds, workerWait = WORKER_DEFAULTS.waitSeconds } = flags;
  const address = parseRedisUrl(url, context.env);
  hideSecrets(address.redact);
  const times = { stallMs: stallTimeout * 1000, waitMs: workerWait * 1000 };
  return {
    ...context,
    // The cast that is made here names and prices the models, and never plays, so it needs no key and no `claude`.
    env: {
      ...withStandInKeys(context.env),
      CLAUDE_BIN: process.execPath,
      ARE_REDIS_PASSWORD: address.options.password,
    },
    executor: redisExecutor({ address, version: BUILD, ...times, shipmentOf }),
  };
}
