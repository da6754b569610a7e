import type { Usage } from "@are-sim/core";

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
