import type {
  JSONObject,
  LanguageModelV3CallOptions,
  LanguageModelV3Message,
  LanguageModelV3ReasoningPart,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import type { Message, ModelRequest } from "@are-sim/core";
import type { Route } from "./route.ts";
import type { SettingOptions } from "./setting-options.ts";

/** What a provider attached to a reply and wants back with it. */
export interface ProviderData {
  reasoning: LanguageModelV3ReasoningPart[];
  /** By the id of the call. */
  calls: Record<string, SharedV3ProviderOptions>;
}

const CACHE = { type: "ephemeral" };

type AssistantContent = Extract<LanguageModelV3Message, { role: "assistant" }>["content"];

/** Turns a request into the AI SDK's form. */
export function toCallOptions(
  { system, messages, tools, outputSchema }: ModelRequest,
  route: Route,
  { temperature, maxOutputTokens, forProvider }: SettingOptions = {},
): LanguageModelV3CallOptions {
  const prompt = messages.map(toSdkMessage).filter(({ content }) => content.length > 0);
  if (system) prompt.unshift({ role: "system", content: system });
  // One marker covers what every episode shares, and one the conversation so far.
  for (const message of route.api === "anthropic" ? [prompt[0], prompt.at(-1)] : []) {
    if (message) message.providerOptions = { anthropic: { cacheControl: CACHE } };
  }

  return {
    prompt,
    tools: tools?.map(({ name, description, inputSchema }) => ({
      type: "function",
      name,
      description,
      inputSchema,
      // The Responses API would otherwise make every optional argument required.
      ...(route.api === "openai" && { strict: false }),
    })),
    responseFormat: outputSchema && { type: "json", schema: outputSchema },
    temperature,
    maxOutputTokens,
    providerOptions: providerOptionsFor(route, forProvider),
  };
}

function providerOptionsFor(
  { api, provider, modelId }: Route,
  own: JSONObject | undefined,
): SharedV3ProviderOptions | undefined {
  // OpenAI keeps each conversation unless it is told not to.
  if (api === "openai") return { openai: { store: false, ...own } };
  // Only Claude must be asked to cache. OpenRouter places the marker itself.
  if (provider === "openrouter" && modelId.startsWith("anthropic/"))
    return { compatible: { cache_control: CACHE, ...own } };
  return own && { [api === "chat-completions" ? "compatible" : api]: own };
}

function toSdkMessage(message: Message): LanguageModelV3Message {
  if (message.role === "user") return { role: "user", content: [{ type: "text", text: message.text || "(empty)" }] };
  if (message.role === "tool") {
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
  const data = message.providerData as ProviderData | undefined;
  const content: AssistantContent = [...(data?.reasoning ?? [])];
  if (message.text.trim()) content.push({ type: "text", text: message.text });
  for (const { id, name, input } of message.toolCalls ?? []) {
    content.push({
      type: "tool-call",
      toolCallId: id,
      toolName: name,
      input: objectIn(input),
      providerOptions: data?.calls[id],
    });
  }
  return { role: "assistant", content };
}

/** Providers refuse a history whose calls have anything but an object as their arguments. */
function objectIn(json: string): object {
  try {
    const value = JSON.parse(json);
    return value?.constructor === Object ? value : {};
  } catch {
    return {};
  }
}
