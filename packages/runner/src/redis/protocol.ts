import type { Env } from "@are-sim/agents";
import { ARTIFACT_NAME, type Json, type ScenarioClass } from "@are-sim/core";
import * as z from "zod";
import type { Cast } from "../cast.ts";
import type { RunFolder } from "../folder/run-folder.ts";
import type { EpisodeSpec, RunPlan } from "../plan.ts";

/** What a submitter says of its run. Every version of are-sim must be able to read `version`. */
export interface Notice {
  version: string;
  /** The hash of the run's `Manifest`. */
  manifest: string;
  /** Differs for each resume. */
  session: string;
  /** A worker or a submitter that is silent for so long is taken for dead. */
  stallMs: string;
}

export interface Manifest {
  plan: RunPlan;
  redirected: Cast["redirected"];
  /** What a worker must have, in the front end's own terms. */
  needs: Json;
}

export interface JobData {
  spec: EpisodeSpec;
  cargo: Json;
}

/** Has Redis hold a file for the workers, unless it does already. */
export type SendFile = (sha256: string, read: () => string | Uint8Array) => Promise<void>;

/** Gives the path of a worker's own copy of a file that was sent. */
export type FetchFile = (sha256: string) => Promise<string>;

/** The submitter's half of a front end. */
export interface Shipment {
  needs?: Json;
  /** Sends the files that a worker needs to tell whether it fits. */
  sendShared?(send: SendFile): Promise<void>;
  /** Sends an episode's files, and returns the cargo of its job. */
  pack(spec: EpisodeSpec, send: SendFile): Promise<Json>;
  /** Stores what `Stage.collect` gave. It throws a SetupError if that is not fit to be stored. */
  unpack?(spec: EpisodeSpec, returned: unknown): void;
}

/** The worker's half of a front end. */
export interface Stage {
  cast: Cast;
  /** Where the run's requests go, besides its `endpoint` and `judgeEndpoint`. */
  otherEndpoint?: string;
  /** By id, why this worker cannot play some of the run's scenarios. */
  lacks?: Record<string, string>;
  /** `file` is where the scenario is on this machine. */
  prepare(job: JobData): Promise<{ scenario: ScenarioClass; inputs: Json; file?: string }>;
  /** What the episode left in its folder, and the submitter needs. */
  collect?(spec: EpisodeSpec, folder: RunFolder): Json;
}

/** It throws if this worker does not fit the run. */
export type OpenStage = (manifest: Manifest, tools: { fetch: FetchFile; env: Env }) => Promise<Stage>;

export const presenceShape = z.object({
  name: z.string(),
  slots: z.int().min(0),
  /** Of the whole run. */
  refusal: z.string().optional(),
  lacks: z.record(z.string(), z.string()).optional(),
});
export type Presence = z.output<typeof presenceShape>;

/** Why a worker does not play a scenario, if it does not. */
export function refusalOf(
  { refusal, lacks = {} }: Pick<Presence, "refusal" | "lacks">,
  id: string,
): string | undefined {
  return refusal ?? (Object.hasOwn(lacks, id) ? lacks[id] : undefined);
}

export const usageShape = z.object({
  ...{ requests: z.number(), inputTokens: z.number(), outputTokens: z.number() },
  ...{ cacheReadTokens: z.number(), cacheWriteTokens: z.number(), costUsd: z.number().nullable() },
  estimatedTokens: z.number().optional(),
});

const playedShape = z.object({
  status: z.enum(["pass", "fail", "incomplete", "error"]),
  rationale: z.string(),
  metrics: z.record(z.string(), z.any()),
  notes: z.array(z.string()).optional(),
  details: z.any().optional(),
  tags: z.array(z.any()),
  usage: usageShape,
  durationMs: z.number(),
  /** In base64. A name becomes a path, so it must be plain. */
  artifacts: z.record(z.string().regex(ARTIFACT_NAME), z.string()),
  finalMessage: z.string().optional(),
  exhaustion: z.string().optional(),
});

const endingShape = z.union([
  z.object({ setupError: z.string() }),
  z.object({ session: z.string(), played: playedShape, returned: z.unknown().optional() }),
]);
export type Ending = z.output<typeof endingShape>;

/** One message of an attempt. The last has an ending. */
export const messageShape = z.object({
  worker: z.string(),
  records: z.array(z.looseObject({ kind: z.string() })),
  warnings: z.array(z.string()),
  ending: endingShape.optional(),
});
