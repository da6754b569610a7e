import type { LanguageModelV3CallOptions, LanguageModelV3Message, SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { Message, ModelRequest } from "@are-sim/core";
import { contentOf } from "./reply-layout.ts";
import type { Route } from "./route.ts";
import type { SettingOptions } from "./setting-options.ts";

/** Mistral's templates, also on vLLM and in the clouds, want an assistant's turn after each tool result. */
const IS_MISTRALS = /(mis|mix|magis|dev|code|minis|pix)tral/i;

/** Turns a request into the AI SDK's form. */
export function toCallOptions(
  { system, messages, tools, outputSchema }: ModelRequest,
  route: Route,
  settings: SettingOptions = {},
): LanguageModelV3CallOptions {
  const spoken = messages.map(toSdkMessage).filter(({ content }) => content.length > 0);
  const prompt = route.api === "mistral" || IS_MISTRALS.test(route.modelId) ? spoken.flatMap(afterAssistant) : spoken;
  if (system) prompt.unshift({ role: "system", content: system });
  const marker = cacheMarkerFor(route);
  // One marker covers what every episode shares, and one the conversation so far.
  for (const message of [prompt[0], prompt.at(-1)]) if (message && marker) message.providerOptions = marker;

  return {
    prompt,
    tools: tools?.map(({ name, description, inputSchema }) => ({
      type: "function",
      name,
      description,
      inputSchema,
      // The Responses API would otherwise make every optional argument required.
      ...((route.api === "openai" || route.api === "azure") && { strict: false }),
    })),
    responseFormat: outputSchema && { type: "json", schema: outputSchema },
    ...settings,
  };
}

/** Only Claude must be asked to cache. */
function cacheMarkerFor({ api, modelId }: Route): SharedV3ProviderOptions | undefined {
  if (api === "anthropic" || api === "vertex-anthropic") return { anthropic: { cacheControl: { type: "ephemeral" } } };
  // Bedrock refuses the marker for most models of the third generation.
  if (api === "bedrock" && /anthropic\.claude-(?!3)/.test(modelId))
    return { bedrock: { cachePoint: { type: "default" } } };
  return undefined;
}

function afterAssistant(
  message: LanguageModelV3Message,
  index: number,
  all: LanguageModelV3Message[],
): LanguageModelV3Message[] {
  if (message.role !== "user" || all[index - 1]?.role !== "tool") return [message];
  return [{ role: "assistant", content: [{ type: "text", text: "..." }] }, message];
}

function toSdkMessage(message: Message): LanguageModelV3Message {
  if (message.role === "user") return { role: "user", content: [{ type: "text", text: message.text || "(empty)" }] };
  if (message.role === "assistant") return { role: "assistant", content: contentOf(message) };
  return {
    role: "tool",
    content: message.results.map(({ id, name, text, isError }) => ({
      type: "tool-result",
      toolCallId: id,
      toolName: name,
      // Only Anthropic's API has a flag for errors.
      output: isError ? { type: "error-text", value: `Error: ${text}` } : { type: "text", value: text },
    })),
  };
}
