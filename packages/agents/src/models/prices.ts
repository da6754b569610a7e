import type { Usage } from "@are-sim/core";
import { priceEntryOf } from "./route.ts";

/** Prices a call from the list that ships with the package. `null` for a model that is not on it. */
export async function loadPricing(
  priceList: string | undefined,
): Promise<(usage: Usage, modelId: string) => number | null> {
  if (!priceList) return () => null;
  const { calcPrice } = await import("@pydantic/genai-prices");
  return (usage, modelId) => {
    // A server that reports no tokens has not said that the call was free.
    if (usage.inputTokens + usage.outputTokens === 0) return null;
    const tokens = {
      input_tokens: Math.max(usage.inputTokens, usage.cacheReadTokens + usage.cacheWriteTokens),
      output_tokens: usage.outputTokens,
      cache_read_tokens: usage.cacheReadTokens,
      cache_write_tokens: usage.cacheWriteTokens,
    };
    return calcPrice(tokens, modelId, { providerId: priceList })?.total_price ?? null;
  };
}

/** For a model that an agent names itself, as `-m` would. */
export async function listedPrice(usage: Usage, model: string): Promise<number | null> {
  const { priceList, modelId } = priceEntryOf(model);
  return (await loadPricing(priceList))(usage, modelId);
}
