import type { JSONObject, LanguageModelV3CallOptions, SharedV3Warning } from "@ai-sdk/provider";
import { SetupError } from "@are-sim/core";
import type { Api } from "./providers.ts";
import type { Route } from "./route.ts";
import type { ModelSettings } from "./settings.ts";

/** Model settings in the AI SDK's form. */
export type SettingOptions = Pick<LanguageModelV3CallOptions, "temperature" | "maxOutputTokens" | "providerOptions">;

type Effort = NonNullable<ModelSettings["reasoningEffort"]>;

/** These take a number of tokens to think with, where later models take a level. */
const TAKES_BUDGET = /claude-(3|[a-z]+-4(-[0-5])?([-@]\d{8}(-v\d+:\d+)?)?$)|gemini-2/;
/** Low to high are what Google's OpenAI-compatible API uses. Anthropic takes no less than 1,024. */
const BUDGETS: Readonly<Record<string, number>> = { none: 0, minimal: 1024, low: 1024, medium: 8192, high: 24_576 };

const FROM_LOW: readonly Effort[] = ["none", "low", "medium", "high", "xhigh"];
/** Where an API does not take every effort. */
const EFFORTS: Partial<Record<Api, readonly Effort[]>> = {
  anthropic: FROM_LOW,
  "vertex-anthropic": FROM_LOW,
  bedrock: FROM_LOW,
  deepseek: FROM_LOW,
  groq: ["none", "low", "medium", "high"],
  mistral: ["none", "high"],
  custom: [],
};

/** Where a provider reads its options under another name than its API's. */
const OPTION_KEYS: Partial<Record<Api, string>> = {
  "chat-completions": "compatible",
  "azure-chat": "openai",
  "vertex-anthropic": "anthropic",
};

/** How the AI SDK's warnings name each setting. */
const FEATURES: Readonly<Record<string, RegExp>> = {
  temperature: /temperature/,
  reasoningEffort: /effort|thinking/i,
  maxOutputTokens: /maxOutputTokens/,
};

/** It refuses what the route has no way to say. */
export function toSettingOptions(settings: ModelSettings, route: Route): SettingOptions {
  const { reasoningEffort: effort, temperature, providerOptions: given = {} } = settings;
  const { api, provider, modelId } = route;
  const budget = effort && budgetFor(effort, route);
  let { maxOutputTokens } = settings;
  // The AI SDK adds Claude's budget to the limit.
  if (maxOutputTokens && budget && modelId.includes("claude")) maxOutputTokens -= budget;
  if (maxOutputTokens !== undefined && maxOutputTokens <= 0)
    throw new SetupError(`${modelId} thinks with ${budget} tokens at "${effort}"; allow more output tokens than that`);

  const key = OPTION_KEYS[api] ?? api;
  const own = {
    ...standingOptions(route, Boolean(effort) || (temperature ?? maxOutputTokens) !== undefined),
    ...(effort && effortOptions(effort, budget, api)),
    // Reasoning models refuse the older field, which the library would choose for a name that it does not know.
    ...(api === "azure-chat" && { maxCompletionTokens: maxOutputTokens }),
    // Users know the prefix that they typed, and the AI SDK's name.
    ...given[provider],
    ...given[key],
  };
  const stray = Object.keys(given).find((name) => name !== key && name !== provider);
  if (stray && api !== "custom")
    throw new SetupError(`${provider}/${modelId} does not read providerOptions.${stray}; put them under ${provider}`);
  if (api === "azure-chat") maxOutputTokens = undefined;
  return { temperature, maxOutputTokens, providerOptions: api === "custom" ? given : { [key]: own } };
}

function standingOptions({ api, modelId }: Route, hasSettings: boolean): JSONObject {
  // OpenAI keeps each conversation unless it is told not to.
  if (api === "openai") return { store: false };
  // A deployment's name does not tell the library whether its model reasons.
  if (api === "azure") return { store: false, include: ["reasoning.encrypted_content"] };
  if (api !== "openrouter") return {};
  return {
    // OpenRouter places Claude's cache marker itself.
    ...(modelId.startsWith("anthropic/") && { cache_control: { type: "ephemeral" } }),
    // It would otherwise pass the request to a host that ignores a setting.
    ...(hasSettings && { provider: { require_parameters: true } }),
  };
}

/** The tokens to think with, for a model that takes no level. */
function budgetFor(effort: Effort, { api, modelId }: Route): number | undefined {
  const hasBudgets = ["anthropic", "vertex-anthropic", "bedrock", "google", "vertex"].includes(api);
  const takesBudget = hasBudgets && TAKES_BUDGET.test(modelId);
  const choices = takesBudget ? Object.keys(BUDGETS) : (EFFORTS[api] ?? [effort]);
  if (choices.includes(effort)) return takesBudget || (hasBudgets && effort === "none") ? BUDGETS[effort] : undefined;
  const advice = choices.length > 0 ? `choose ${choices.join(", ")}` : "set it in providerOptions";
  throw new SetupError(`${modelId} has no reasoning effort "${effort}"; ${advice}`);
}

function effortOptions(effort: Effort, budget: number | undefined, api: Api): JSONObject {
  const thinking: JSONObject =
    budget === undefined
      ? { type: "adaptive" }
      : budget
        ? { type: "enabled", budgetTokens: budget }
        : { type: "disabled" };
  switch (api) {
    case "anthropic":
    case "vertex-anthropic":
      return budget === undefined ? { thinking, effort } : { thinking };
    case "bedrock":
      return { reasoningConfig: budget === undefined ? { ...thinking, maxReasoningEffort: effort } : thinking };
    case "google":
    case "vertex":
      return { thinkingConfig: budget === undefined ? { thinkingLevel: effort } : { thinkingBudget: budget } };
    case "openrouter":
      return { reasoning: { effort } };
    case "deepseek":
      return effort === "none"
        ? { thinking: { type: "disabled" } }
        : { thinking: { type: "enabled" }, reasoningEffort: effort };
    case "azure":
    case "azure-chat":
      return { reasoningEffort: effort, forceReasoning: true };
    default:
      return { reasoningEffort: effort };
  }
}

/** What the AI SDK says, if it has dropped or changed a setting that was given. */
export function complaintAbout(settings: ModelSettings, warning: SharedV3Warning): string | undefined {
  if (!("feature" in warning)) return undefined;
  const name = Object.keys(settings).find((setting) => FEATURES[setting]?.test(warning.feature));
  return name && `${name} was not sent as given: ${warning.details ?? "the model does not take it"}`;
}
