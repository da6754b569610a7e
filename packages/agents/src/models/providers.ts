import type { EmbeddingModelV3, LanguageModelV3 } from "@ai-sdk/provider";
import { boundedFetch } from "./bounded-fetch.ts";
import type { Api, Route } from "./route.ts";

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

/** OpenAI's own embeddings are what the compatible servers copy, so one client serves both. */
export async function loadEmbeddingModel(route: Route & { api: Exclude<Api, "anthropic"> }): Promise<EmbeddingModelV3> {
  const settings = { baseURL: route.baseUrl, apiKey: route.apiKey, fetch: boundedFetch };
  const provider =
    route.api === "google"
      ? (await import("@ai-sdk/google")).createGoogleGenerativeAI(settings)
      : (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({ ...settings, name: "compatible" });
  return provider.embeddingModel(route.modelId);
}
