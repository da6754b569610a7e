import { emptyUsage, type Model, type ModelRequest, type Usage } from "@are-sim/core";
import { hasTokens } from "./prices.ts";

const CHARACTERS_PER_TOKEN = 4;
/** Prices change with a request's size only at multiples of this. */
const TOKENS_PER_RATE = 1000;

const ratesByModel = new WeakMap<Model, Map<number, Usage>>();

export function likelyTokens(input: unknown): number {
  return Math.round(JSON.stringify(input).length / CHARACTERS_PER_TOKEN);
}

export function estimatedUsage(input: unknown): Usage {
  const tokens = likelyTokens(input);
  return { ...emptyUsage(), inputTokens: tokens, estimatedTokens: tokens, costUsd: null };
}

/** Fills in the cost or, failing that, a guess for the budget. `estimate` stands in where no tokens were reported. */
export async function priced(model: Model, usage: Usage, estimate = (): Usage => usage): Promise<Usage> {
  const costUsd = usage.costUsd ?? (await model.priceOf?.(usage)) ?? null;
  if (costUsd !== null || !model.guessCostOf) return { ...usage, costUsd };
  const tokens = hasTokens(usage) ? usage : estimate();
  const guess = model.guessCostOf(tokens);
  return guess === undefined ? usage : { ...usage, guessedCostUsd: (await model.priceOf?.(tokens)) ?? guess };
}

/** A provider bills a request that is cut off, and never says how much. Its input is all that can be known. */
export async function cutOffUsage(model: Model, request: ModelRequest): Promise<Usage> {
  const usage = estimatedUsage(request);
  // Each request of a shared budget is announced with this, and a price takes long to look up.
  const size = Math.ceil(usage.inputTokens / TOKENS_PER_RATE) * TOKENS_PER_RATE;
  const rates = ratesByModel.get(model) ?? new Map<number, Usage>();
  const rate = rates.get(size) ?? (await priced(model, { ...usage, inputTokens: size }));
  ratesByModel.set(model, rates.set(size, rate));
  const share = usage.inputTokens / size;
  const { costUsd, guessedCostUsd } = rate;
  return { ...usage, costUsd: costUsd && costUsd * share, guessedCostUsd: guessedCostUsd && guessedCostUsd * share };
}
