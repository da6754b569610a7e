import type { EmbeddingModelV3, LanguageModelV3 } from "@ai-sdk/provider";
import { postAsFetch } from "./post-as-fetch.ts";
import type { Ask } from "./read-stream.ts";
import type { Api, Route } from "./route.ts";

/** Loads only the one provider that is needed, since each costs start-up time. */
export async function loadProvider(route: Route): Promise<Ask> {
  const { api, modelId, baseUrl, apiKey } = route;
  const settings = { baseURL: baseUrl, apiKey, fetch: postAsFetch };
  switch (api) {
    case "anthropic":
      return streaming((await import("@ai-sdk/anthropic")).createAnthropic(settings).languageModel(modelId));
    case "openai":
      return streaming((await import("@ai-sdk/openai")).createOpenAI(settings).responses(modelId));
    case "google":
      return streaming((await import("@ai-sdk/google")).createGoogleGenerativeAI(settings).languageModel(modelId));
    case "chat-completions":
      return (await import("./compatible-server.ts")).compatibleServer(route);
  }
}

function streaming(model: LanguageModelV3): Ask {
  return async (options) => (await model.doStream(options)).stream;
}

/** OpenAI's own embeddings are what the compatible servers copy, so one client serves both. */
export async function loadEmbeddingModel(route: Route & { api: Exclude<Api, "anthropic"> }): Promise<EmbeddingModelV3> {
  const settings = { baseURL: route.baseUrl, apiKey: route.apiKey, fetch: postAsFetch };
  const provider =
    route.api === "google"
      ? (await import("@ai-sdk/google")).createGoogleGenerativeAI(settings)
      : (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({ ...settings, name: "compatible" });
  return provider.embeddingModel(route.modelId);
}
