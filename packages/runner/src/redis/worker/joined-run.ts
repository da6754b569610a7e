import type { Env, Redact } from "@are-sim/agents";
import type { Redis } from "ioredis";
import type { RunPlan } from "../../plan.ts";
import type { RunKeys } from "../keys.ts";
import type { OpenStage, Stage } from "../protocol.ts";
import type { Permits } from "./fitness.ts";

/** What a worker brings to every run. */
export interface Outfit {
  redis: Redis;
  name: string;
  /** Of are-sim, with its build. */
  version: string;
  permits: Permits;
  env: Env;
  redact: Redact;
  openStage: OpenStage;
  report(error: unknown): void;
}

/** A run that a worker fits, as its attempts see it. */
export interface JoinedRun extends Outfit {
  keys: RunKeys;
  plan: RunPlan;
  stage: Stage;
  session: string;
  stallMs: number;
}
