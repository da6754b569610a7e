/** A wire format, with the AI SDK provider that speaks it. `custom` is a model that the user has made. */
export type Api =
  | "anthropic"
  | "openai"
  | "google"
  | "chat-completions"
  | "openrouter"
  | "azure"
  | "azure-chat"
  | "bedrock"
  | "vertex"
  | "vertex-anthropic"
  | "deepseek"
  | "groq"
  | "mistral"
  | "custom";

export interface Provider {
  api: Api;
  url?: string;
  urlVariables: string[];
  keyVariables: string[];
  /** A `local` one runs on the user's own machines. A `gateway` could lead anywhere. */
  kind: "hosted" | "gateway" | "local";
  /** The provider's name in the price list. */
  priceList?: string;
}

const hosted = (api: Api, prefix: string, url: string | undefined, priceList: string = api): Provider => ({
  api,
  url,
  urlVariables: [`${prefix}_API_BASE`],
  keyVariables: [`${prefix}_API_KEY`],
  kind: "hosted",
  priceList,
});

const selfHosted = (kind: Provider["kind"], prefix: string, url?: string): Provider => ({
  ...hosted("chat-completions", prefix, url),
  kind,
  priceList: undefined,
});

const google: Provider = {
  ...hosted("google", "GEMINI", "https://generativelanguage.googleapis.com/v1beta"),
  keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
};
const ollama = selfHosted("local", "OLLAMA", "http://localhost:11434/v1");

/** By LiteLLM's prefix, with LiteLLM's variables. */
export const PROVIDERS: ReadonlyMap<string, Provider> = new Map(
  Object.entries({
    anthropic: {
      ...hosted("anthropic", "ANTHROPIC", "https://api.anthropic.com/v1"),
      urlVariables: ["ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"],
    },
    openai: {
      ...hosted("openai", "OPENAI", "https://api.openai.com/v1"),
      urlVariables: ["OPENAI_BASE_URL", "OPENAI_API_BASE"],
    },
    gemini: google,
    google,
    openrouter: hosted("openrouter", "OPENROUTER", "https://openrouter.ai/api/v1"),
    azure: {
      ...hosted("azure", "AZURE", undefined),
      keyVariables: ["AZURE_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_AD_TOKEN"],
    },
    bedrock: {
      ...hosted("bedrock", "AWS", undefined, "aws"),
      urlVariables: ["AWS_BEDROCK_RUNTIME_ENDPOINT"],
      keyVariables: ["AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY"],
    },
    vertex_ai: { ...hosted("vertex", "VERTEXAI", undefined, "google"), keyVariables: [] },
    deepseek: hosted("deepseek", "DEEPSEEK", "https://api.deepseek.com/v1"),
    groq: hosted("groq", "GROQ", "https://api.groq.com/openai/v1"),
    mistral: hosted("mistral", "MISTRAL", "https://api.mistral.ai/v1"),
    // xAI's own provider does not send reasoning back, which xAI's cache needs.
    xai: hosted("chat-completions", "XAI", "https://api.x.ai/v1", "x-ai"),
    ollama,
    ollama_chat: ollama,
    hosted_vllm: selfHosted("local", "HOSTED_VLLM"),
    litellm_proxy: selfHosted("gateway", "LITELLM_PROXY"),
  }),
);
