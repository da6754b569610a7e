import { emptyUsage, type Model, type ModelRequest, type Usage } from "@are-sim/core";

const CHARACTERS_PER_TOKEN = 4;

export function likelyTokens(input: unknown): number {
  return Math.round(JSON.stringify(input).length / CHARACTERS_PER_TOKEN);
}

export function estimatedUsage(input: unknown): Usage {
  const tokens = likelyTokens(input);
  return { ...emptyUsage(), inputTokens: tokens, estimatedTokens: tokens };
}

/** A provider bills a request that is cut off, and never says how much. Its input is all that can be known. */
export async function cutOffUsage(model: Model, request: ModelRequest): Promise<Usage> {
  const usage = estimatedUsage(request);
  return { ...usage, costUsd: (await model.priceOf?.(usage)) ?? null };
}
