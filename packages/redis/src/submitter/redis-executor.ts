import { hash } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { withStandInKeys } from "@are-sim/agents";
import { SetupError } from "@are-sim/core";
import type { Executor, RunContext } from "@are-sim/runner";
import { buildVersion } from "../build.ts";
import { connect, type RedisAddress } from "../connection.ts";
import { RunKeys } from "../keys.ts";
import { Posting } from "./posting.ts";
import { Submission } from "./submission.ts";

interface SubmitterOptions {
  address: RedisAddress;
  stallMs: number;
  /** How long the run may be without Redis, or without a worker that fits. */
  waitMs: number;
}

/** The context of a run whose episodes go to workers. */
export function throughRedis(context: RunContext, options: SubmitterOptions): RunContext {
  // The agents and models that are made here are named and priced, and never play, so they need no key and no program.
  const env = {
    ...withStandInKeys(context.env),
    CLAUDE_BIN: process.execPath,
    ARE_REDIS_PASSWORD: options.address.options.password,
  };
  return { ...context, env, executor: redisExecutor(options) };
}

function redisExecutor({ address, stallMs, waitMs }: SubmitterOptions): Executor {
  return async (run, controls) => {
    if (run.plan.replay) throw new SetupError("a replay reads its recording on this machine; leave out --redis");
    const shipment = run.source.ship?.(run.plan, run.folder, run.emitter.warn);
    if (!shipment)
      throw new SetupError(`the episodes of ${run.source.command} stay on this machine; leave out --redis`);
    const redis = await connect(address, run.emitter.warn);
    const posting = new Posting(redis, new RunKeys(idOf(run.folder.path)), {
      version: buildVersion(),
      stallMs,
      redact: address.redact,
    });
    return new Submission({ ...controls, run, redis, posting, shipment, label: address.label, stallMs, waitMs });
  };
}

/** The same when a run is resumed, and another for a copy of its folder, which the folder's lock does not keep out. */
function idOf(folder: string): string {
  const { ino, mtimeNs } = statSync(join(folder, "run.json"), { bigint: true });
  return hash("sha256", `${ino} ${mtimeNs}`).slice(0, 16);
}
