import type { Model } from "@are-sim/core";
import { loadPricing } from "../models/prices.ts";

/** Only Claude Code knows what an alias means today, so for a forecast a model of that family stands in. */
const STAND_INS = new Map([
  ["haiku", "claude-haiku-4-5"],
  ["sonnet", "claude-sonnet-4-6"],
  ["opus", "claude-opus-4-6"],
]);

export function likelyClaudePrice(model: string): Pick<Model, "priceOf"> {
  return { priceOf: async (usage) => (await loadPricing("anthropic"))(usage, STAND_INS.get(model) ?? model) };
}
