import type { Redact } from "@are-sim/agents";
import type { FetchFile, Host, Player, Reception, RunPlan } from "@are-sim/runner";
import type { Redis } from "ioredis";
import type { RunKeys } from "../keys.ts";
import type { Permits } from "./fitness.ts";

/** What a worker brings to every run. */
export interface WorkerSetup {
  redis: Redis;
  name: string;
  /** Of are-sim, with its build. */
  version: string;
  permits: Permits;
  host: Host;
  redact: Redact;
  report(error: unknown): void;
}

/** A run that a worker fits, as its attempts see it. */
export interface JoinedRun extends WorkerSetup {
  keys: RunKeys;
  plan: RunPlan;
  reception: Reception;
  player: Player;
  fetch: FetchFile;
  session: string;
  stallMs: number;
}
