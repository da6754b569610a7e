import { ARTIFACT_NAME, type Json } from "@are-sim/core";
import type { EpisodeSpec, Lineup, RunPlan } from "@are-sim/runner";
import * as z from "zod";

/** What a submitter says of its run. Every version of are-sim must be able to read `version`. */
export interface Notice {
  version: string;
  /** The hash of the run's `RunOffer`. */
  manifest: string;
  /** Differs for each resume. */
  session: string;
  /** A worker or a submitter that is silent for so long is taken for dead. */
  stallMs: string;
}

export interface RunOffer {
  plan: RunPlan;
  redirected: Lineup["redirected"];
}

export interface JobData {
  spec: EpisodeSpec;
  /** What its source sent in place of the captured inputs. */
  cargo?: Json;
  /** The hash of the records that it goes on from. */
  earlier?: string;
}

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
  isAuthored: z.boolean().optional(),
  endTime: z.number().optional(),
  exhaustion: z.string().optional(),
  briefing: z.record(z.string(), z.string()).optional(),
  keepsReplies: z.boolean().optional(),
  hasFaltered: z.boolean().optional(),
  usageByRole: z.record(z.string(), usageShape).optional(),
  lostUsage: usageShape.optional(),
});

const endingShape = z.union([
  z.object({ setupError: z.string() }),
  z.object({ session: z.string(), played: playedShape, collected: z.unknown().optional() }),
]);
export type AttemptEnding = z.output<typeof endingShape>;

/** One message of an attempt. The last has an ending. */
export const messageShape = z.object({
  worker: z.string(),
  records: z.array(z.looseObject({ kind: z.string() })),
  warnings: z.array(z.string()),
  ending: endingShape.optional(),
});
