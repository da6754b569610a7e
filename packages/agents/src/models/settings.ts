import { type JsonObject, SetupError } from "@are-sim/core";
import * as z from "zod";

export const REASONING_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh"] as const;

/** Sent with every request. One that is left out is the provider's to choose. */
export interface ModelSettings {
  temperature?: number;
  reasoningEffort?: (typeof REASONING_EFFORTS)[number];
  /** For one reply, with its reasoning. */
  maxOutputTokens?: number;
  /** The AI SDK's options for a provider, under that provider's name. */
  providerOptions?: Record<string, JsonObject>;
}

export const providerOptionsShape: z.ZodType<Record<string, JsonObject>> = z.record(
  z.string(),
  z.record(z.string(), z.json(), "must be an object of options, under the provider's name"),
);

/** The settings that are given among these options. A wrong one is refused. */
export function settingsIn({
  temperature,
  reasoningEffort,
  maxOutputTokens,
  providerOptions,
}: ModelSettings): ModelSettings {
  if (temperature !== undefined && !(Number.isFinite(temperature) && temperature >= 0))
    throw new SetupError(`the temperature must be a number from 0 up, not ${temperature}`);
  if (reasoningEffort !== undefined && !REASONING_EFFORTS.includes(reasoningEffort))
    throw new SetupError(`the reasoning effort must be one of ${REASONING_EFFORTS.join(", ")}, not ${reasoningEffort}`);
  if (maxOutputTokens !== undefined && !(Number.isInteger(maxOutputTokens) && maxOutputTokens > 0))
    throw new SetupError(`the limit on output tokens must be a whole number from 1 up, not ${maxOutputTokens}`);
  const entries = Object.entries({ temperature, reasoningEffort, maxOutputTokens, providerOptions });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
