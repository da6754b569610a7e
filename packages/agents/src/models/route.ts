import { SetupError } from "@are-sim/core";
import type { Env } from "../env.ts";

export type Api = "anthropic" | "openai" | "google" | "chat-completions";

export interface ModelSpec {
  /** `provider/model`, as in LiteLLM. */
  model: string;
  /** Stands in for the prefix. `local` means: route by the prefix. */
  provider?: string;
  /** The server's address, in place of the provider's own. */
  endpoint?: string;
}

/** Where a model's requests go, and with which key. */
export interface Route {
  api: Api;
  provider: string;
  modelId: string;
  baseUrl: string;
  hasCustomAddress: boolean;
  keyVariable: string | undefined;
  apiKey: string | undefined;
  /** The provider's name in the price list. */
  priceList: string | undefined;
}

interface Provider {
  api: Api;
  url?: string;
  urlVariables?: string[];
  keyVariables: string[];
  keyIsOptional?: boolean;
  priceList?: string;
}

const google: Provider = {
  api: "google",
  url: "https://generativelanguage.googleapis.com/v1beta",
  urlVariables: ["GEMINI_API_BASE"],
  keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
  priceList: "google",
};
const selfHosted = (prefix: string, url?: string): Provider => ({
  api: "chat-completions",
  url,
  urlVariables: [`${prefix}_API_BASE`],
  keyVariables: [`${prefix}_API_KEY`],
  keyIsOptional: true,
});
const ollama = selfHosted("OLLAMA", "http://localhost:11434/v1");

const PROVIDERS = new Map<string, Provider>(
  Object.entries({
    anthropic: {
      api: "anthropic",
      url: "https://api.anthropic.com/v1",
      urlVariables: ["ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"],
      keyVariables: ["ANTHROPIC_API_KEY"],
      priceList: "anthropic",
    },
    openai: {
      api: "openai",
      url: "https://api.openai.com/v1",
      urlVariables: ["OPENAI_BASE_URL", "OPENAI_API_BASE"],
      keyVariables: ["OPENAI_API_KEY"],
      priceList: "openai",
    },
    gemini: google,
    google,
    openrouter: {
      api: "chat-completions",
      url: "https://openrouter.ai/api/v1",
      keyVariables: ["OPENROUTER_API_KEY"],
      priceList: "openrouter",
    },
    ollama,
    ollama_chat: ollama,
    hosted_vllm: selfHosted("HOSTED_VLLM"),
    litellm_proxy: selfHosted("LITELLM_PROXY"),
  }),
);

const BARE_NAMES: [RegExp, string][] = [
  [/^claude-/, "anthropic"],
  [/^(gpt-|o\d)/, "openai"],
  [/^gemini-/, "gemini"],
];

/** Works out the route, and refuses a model that could not be called. It makes no request. */
export function resolveRoute(spec: ModelSpec, env: Env): Route {
  const { name, modelId } = splitName(spec);
  const provider = PROVIDERS.get(name);
  if (!provider || !modelId) {
    const known = [...PROVIDERS.keys()].join(", ");
    const fix = `write provider/model with one of ${known}, pass --endpoint for an OpenAI-compatible server, or pass -a claude-code for a name such as sonnet`;
    throw new SetupError(`cannot tell where to send the model "${spec.model}": ${fix}`);
  }
  const isSet = (variable: string): boolean => Boolean(env[variable]?.trim());
  const customUrl = spec.endpoint ?? env[provider.urlVariables?.find(isSet) ?? ""];
  const url = customUrl ?? provider.url;
  if (!url) throw new SetupError(`${spec.model} needs --endpoint or ${provider.urlVariables?.[0]}`);

  const isCompatible = provider.api === "openai" && customUrl !== undefined;
  const keyVariable = provider.keyVariables.find(isSet) ?? provider.keyVariables[0];
  const apiKey = env[keyVariable ?? ""]?.trim() || undefined;
  if (!apiKey && !provider.keyIsOptional && !isCompatible)
    throw new SetupError(`${keyVariable} is not set, and ${spec.model} needs it`);
  // A request would be refused with a message that may quote the key.
  if (apiKey && /[^ -~]/.test(apiKey))
    throw new SetupError(`${keyVariable} holds a line break or another character that no key has`);
  const api = isCompatible ? "chat-completions" : provider.api;
  return {
    api,
    provider: name,
    modelId,
    baseUrl: toBaseUrl(url, api),
    hasCustomAddress: customUrl !== undefined,
    keyVariable,
    apiKey,
    priceList: provider.priceList,
  };
}

/** Where the price list has a model, going by its name alone. */
export function priceEntryOf(model: string): Pick<Route, "priceList" | "modelId"> {
  const { name, modelId } = splitName({ model });
  return { priceList: PROVIDERS.get(name)?.priceList, modelId };
}

/** For a process that must know the routes of models that others call. */
export function withStandInKeys(env: Env): Env {
  const variables = [...PROVIDERS.values()].flatMap(({ keyVariables }) => keyVariables);
  return { ...env, ...Object.fromEntries(variables.map((name) => [name, env[name]?.trim() || "unused"])) };
}

function splitName({ model, provider, endpoint }: ModelSpec): { name: string; modelId: string } {
  if (provider && provider !== "local") {
    return { name: provider, modelId: model.startsWith(`${provider}/`) ? model.slice(provider.length + 1) : model };
  }
  const [prefix = "", ...rest] = model.split("/");
  if (PROVIDERS.has(prefix)) return { name: prefix, modelId: rest.join("/") };
  const name = BARE_NAMES.find(([pattern]) => pattern.test(model))?.[1] ?? (endpoint ? "openai" : "");
  return { name, modelId: model };
}

/** People give the bare host, the versioned base or the whole address of the call. */
function toBaseUrl(given: string, api: Api): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new SetupError("the model's address must start with http:// or https://");
  if (url.username || url.password || url.search) {
    throw new SetupError("the model's address must have no login and no query; put a key in the provider's variable");
  }
  const path = url.pathname
    .replace(/\/+$/, "")
    .replace(/\/(chat\/completions|messages)$/, "")
    .replace(/\/api\/chat$/, "/v1");
  if (api === "anthropic") return `${url.origin}${path.replace(/\/v1$/, "")}/v1`;
  return url.origin + (path || (api === "google" ? "/v1beta" : "/v1"));
}
