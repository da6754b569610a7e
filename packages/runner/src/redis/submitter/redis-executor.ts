import { hash } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "@are-sim/core";
import type { Executor } from "../../executor.ts";
import type { RunParts } from "../../run.ts";
import { connect, type RedisAddress } from "../connection.ts";
import { RunKeys } from "../keys.ts";
import type { Shipment } from "../protocol.ts";
import { Posting } from "./posting.ts";
import { Submission } from "./submission.ts";

export interface SubmitterOptions {
  address: RedisAddress;
  /** Of are-sim, with its build. */
  version: string;
  stallMs: number;
  /** How long the run may be without Redis, or without a worker that fits. */
  waitMs: number;
  shipmentOf(run: RunParts): Promise<Shipment>;
}

/** Hands a run's episodes to workers. */
export function redisExecutor({ address, version, stallMs, waitMs, shipmentOf }: SubmitterOptions): Executor {
  return async (run, controls) => {
    if (run.plan.replay) throw new SetupError("a replay reads its recording on this machine; leave out --redis");
    const shipment = await shipmentOf(run);
    const redis = await connect(address, (message) => run.observer.onWarning(message));
    const posting = new Posting(redis, new RunKeys(idOf(run.folder.path)), {
      version,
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
