import type { JSONObject, SharedV3Warning } from "@ai-sdk/provider";
import { SetupError } from "@are-sim/core";
import type { Route } from "./route.ts";
import type { ModelSettings } from "./settings.ts";

/** Model settings in the AI SDK's form. */
export interface SettingOptions {
  temperature?: number;
  maxOutputTokens?: number;
  /** For the route's own key of `providerOptions`. */
  forProvider?: JSONObject;
}

/** These take a number of tokens to think with, where later models take a level. */
const TAKES_BUDGET = /claude-(3|[a-z]+-4(-[0-5])?(-\d{8})?$)|gemini-2/;
/** Low to high are what Google's OpenAI-compatible API uses. Anthropic takes no less than 1,024. */
const BUDGETS: Readonly<Record<string, number>> = { none: 0, minimal: 1024, low: 1024, medium: 8192, high: 24_576 };

/** How the AI SDK's warnings name each setting. */
const FEATURES: Readonly<Record<string, RegExp>> = {
  temperature: /temperature/,
  reasoningEffort: /effort|thinking/i,
  maxOutputTokens: /maxOutputTokens/,
};

/** It refuses what the route has no way to say. */
export function toSettingOptions(settings: ModelSettings, { api, provider, modelId }: Route): SettingOptions {
  const { reasoningEffort: effort, ...options } = settings;
  // OpenRouter would otherwise pass the request to a host that ignores a setting.
  if (provider === "openrouter" && Object.keys(settings).length > 0)
    return { ...options, forProvider: { reasoning: effort && { effort }, provider: { require_parameters: true } } };
  if (!effort) return options;
  if (api === "chat-completions") return { ...options, forProvider: { reasoning_effort: effort } };
  if (api === "openai") return { ...options, forProvider: { reasoningEffort: effort } };

  const takesBudget = TAKES_BUDGET.test(modelId);
  const budget = takesBudget || effort === "none" ? BUDGETS[effort] : undefined;
  if (takesBudget ? budget === undefined : api === "anthropic" && effort === "minimal")
    throw new SetupError(`${modelId} has no reasoning effort "${effort}"; choose none, low, medium or high`);
  if (api === "google") {
    const thinkingConfig = budget === undefined ? { thinkingLevel: effort } : { thinkingBudget: budget };
    return { ...options, forProvider: { thinkingConfig } };
  }
  if (budget === undefined) return { ...options, forProvider: { thinking: { type: "adaptive" }, effort } };
  if (budget === 0) return { ...options, forProvider: { thinking: { type: "disabled" } } };

  // The AI SDK adds the budget to the limit.
  const maxOutputTokens = options.maxOutputTokens && options.maxOutputTokens - budget;
  if (maxOutputTokens !== undefined && maxOutputTokens <= 0)
    throw new SetupError(`${modelId} thinks with ${budget} tokens at "${effort}"; allow more output tokens than that`);
  return { ...options, maxOutputTokens, forProvider: { thinking: { type: "enabled", budgetTokens: budget } } };
}

/** What the AI SDK says, if it has dropped or changed a setting that was given. */
export function complaintAbout(settings: ModelSettings, warning: SharedV3Warning): string | undefined {
  if (warning.type === "other") return undefined;
  const name = Object.keys(settings).find((setting) => FEATURES[setting]?.test(warning.feature));
  return name && `${name} was not sent as given: ${warning.details ?? "the model does not take it"}`;
}
