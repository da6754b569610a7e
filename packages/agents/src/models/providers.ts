import type { LanguageModelV3 } from "@ai-sdk/provider";
import { boundedFetch } from "./bounded-fetch.ts";
import type { Route } from "./route.ts";

/** Loads only the one provider that is needed, since each costs start-up time. */
export async function loadLanguageModel({ api, modelId, baseUrl, apiKey }: Route): Promise<LanguageModelV3> {
  const settings = { baseURL: baseUrl, apiKey, fetch: boundedFetch };
  switch (api) {
    case "anthropic":
      return (await import("@ai-sdk/anthropic")).createAnthropic(settings).languageModel(modelId);
    case "openai":
      return (await import("@ai-sdk/openai")).createOpenAI(settings).responses(modelId);
    case "google":
      return (await import("@ai-sdk/google")).createGoogleGenerativeAI(settings).languageModel(modelId);
    case "chat-completions": {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      return createOpenAICompatible({
        ...settings,
        name: "compatible",
        includeUsage: true,
        supportsStructuredOutputs: true,
      }).chatModel(modelId);
    }
  }
}
