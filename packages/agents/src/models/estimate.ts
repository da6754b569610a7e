import { emptyUsage, type Model, type ModelRequest, type Usage } from "@are-sim/core";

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

/** Fills in the cost or, failing that, a guess for the budget. */
export async function priced(model: Model, usage: Usage): Promise<Usage> {
  const costUsd = usage.costUsd ?? (await model.priceOf?.(usage)) ?? null;
  const guessedCostUsd = costUsd === null ? model.guessCostOf?.(usage) : undefined;
  return guessedCostUsd === undefined ? { ...usage, costUsd } : { ...usage, guessedCostUsd };
}

/** For a reply with no count of tokens. Its cost stays unknown, and the caps get an estimate of its input. */
export async function unreportedUsage(model: Model, request: ModelRequest): Promise<Usage> {
  const { costUsd, guessedCostUsd, ...tokens } = await cutOffUsage(model, request);
  return { ...tokens, requests: 1, costUsd: null, guessedCostUsd: costUsd ?? guessedCostUsd };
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
