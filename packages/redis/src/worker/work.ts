import { once } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { replaceGates } from "@are-sim/agents";
import { messageOf } from "@are-sim/core";
import PQueue from "p-queue";
import { buildVersion } from "../build.ts";
import { connect, type RedisAddress } from "../connection.ts";
import { Attendance } from "./attendance.ts";
import type { WorkerSetup } from "./joined-run.ts";
import type { TakenJob } from "./membership.ts";
import { SharedGate } from "./shared-gate.ts";

const BEAT_MS = 200;
const IDLE_MS = 100;
const PARTING_MS = 2000;

export interface WorkerOptions extends Pick<WorkerSetup, "permits" | "host"> {
  address: RedisAddress;
  /** Episodes at once, over all runs. */
  slots: number;
  /** When it aborts, the worker takes no more jobs and finishes those it has. */
  drain: AbortSignal;
  say(message: string): void;
  warn(message: string): void;
}

/** Plays the episodes of every run that this worker fits, until it is drained. */
export async function work({ address, slots, drain, say, warn, ...given }: WorkerOptions): Promise<void> {
  const redis = await connect(address, warn);
  let lastProblem = "";
  const report = (error: unknown): void => {
    if (messageOf(error) !== lastProblem) warn(messageOf(error));
    lastProblem = messageOf(error);
  };
  const name = `${hostname()}-${process.pid}`;
  const attendance = new Attendance(
    { ...given, version: buildVersion(), redis, name, redact: address.redact, report },
    say,
  );
  const playing = new PQueue({ concurrency: slots });
  replaceGates((baseUrl) => new SharedGate(redis, baseUrl));
  say(`Worker ${name} takes ${slots} at once from Redis at ${address.label}.`);

  let isOver = false;
  async function attend(): Promise<void> {
    while (!isOver) {
      await attendance.refresh(drain.aborted ? 0 : slots).catch(report);
      await sleep(BEAT_MS);
    }
  }

  let turn = 0;
  /** The runs take turns, so that a big one does not starve a small one. */
  async function takeJob(): Promise<TakenJob | undefined> {
    const { memberships } = attendance;
    for (const _ of memberships) {
      const job = await memberships[++turn % memberships.length]?.take();
      if (job) return job;
    }
    return undefined;
  }

  async function feed(): Promise<void> {
    while (!drain.aborted) {
      const job = await takeJob().catch(report);
      if (!job) await sleep(IDLE_MS);
      else {
        if (job.isSuspect) await playing.onIdle();
        const played = playing.add(job.play).catch(report);
        if (job.isSuspect) await played;
        while (playing.pending >= slots) await new Promise((resolve) => playing.once("next", () => resolve(null)));
      }
    }
  }

  const attending = attend();
  const feeding = feed();
  if (!drain.aborted) await once(drain, "abort");
  // Either loop stands still while Redis is away.
  await Promise.race([feeding, sleep(PARTING_MS)]);
  await playing.onIdle();
  // A suspect begins only when the rest have ended.
  await playing.onIdle();
  isOver = true;
  await Promise.race([attending.then(() => attendance.leaveAll()).catch(report), sleep(PARTING_MS)]);
  redis.disconnect();
}
