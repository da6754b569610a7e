import { createOpenAICompatible, type MetadataExtractor } from "@ai-sdk/openai-compatible";
import type { LanguageModelV3Message, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import { type Ask, asking } from "./ask.ts";
import { addThought, type RawEvent, requireNoFailure, saidIn, type Thought } from "./raw-events.ts";
import { WITH_REPLY } from "./reply-layout.ts";
import type { Route } from "./route.ts";
import type { Fetch, Transport } from "./transport.ts";

const SIGNED_FIELDS = ["reasoning_details", "thinking_blocks"] as const;

/** What the replies of a compatible server have shown of it. */
class Habits {
  isOllama = false;
  /** Servers take reasoning back only in the field in which they sent it. Mistral's is in none. */
  #field: "reasoning" | "reasoning_content" | "none" = "none";

  learn(event: RawEvent): void {
    const { reasoning, reasoning_content } = saidIn(event);
    this.isOllama ||= event.system_fingerprint === "fp_ollama";
    if (reasoning_content || reasoning) this.#field = reasoning_content ? "reasoning_content" : "reasoning";
  }

  /** The note goes into the trace, so that a conversation can go on in another process. */
  readonly noteOn = (part: LanguageModelV3StreamPart): LanguageModelV3StreamPart =>
    part.type === "reasoning-delta" && this.#field !== "reasoning_content"
      ? { ...part, providerMetadata: { compatible: { field: this.#field } } }
      : part;
}

/** The API of self-hosted models and gateways. */
export function chatCompletions(
  { baseUrl, apiKey, modelId }: Route,
  transport: Transport,
): { ask: Ask; habits: Habits } {
  const habits = new Habits();
  const metadataExtractor: MetadataExtractor = {
    async extractMetadata({ parsedBody }) {
      const reader = eventReader(habits);
      reader.processChunk(parsedBody);
      return reader.buildMetadata();
    },
    createStreamExtractor: () => eventReader(habits),
  };
  // OpenAI's reasoning models refuse the older name, which is the only one that some servers know.
  const transformRequestBody = /^(gpt-|o)\d/.test(modelId)
    ? ({ max_tokens, ...body }: Record<string, unknown>) => ({ max_completion_tokens: max_tokens, ...body })
    : undefined;
  const settings = { name: "compatible", baseURL: baseUrl, apiKey, metadataExtractor, transformRequestBody };
  const ask = asking(
    (fetch: Fetch) =>
      createOpenAICompatible({ ...settings, includeUsage: true, supportsStructuredOutputs: true, fetch })(modelId),
    transport,
  );
  return { habits, ask: (options, warn) => ask({ ...options, prompt: options.prompt.map(asItCame) }, warn) };
}

/** Reads the raw events of one reply, for the signed reasoning that a gateway passes on and the library does not know. */
function eventReader(habits: Habits): ReturnType<MetadataExtractor["createStreamExtractor"]> {
  const signed: Record<string, Thought[]> = {};
  return {
    processChunk(chunk) {
      const event = chunk as RawEvent;
      requireNoFailure(event);
      habits.learn(event);
      for (const field of SIGNED_FIELDS)
        for (const piece of saidIn(event)[field] ?? []) {
          signed[field] ??= [];
          addThought(piece, signed[field]);
        }
    },
    buildMetadata: () => (Object.keys(signed).length > 0 ? { [WITH_REPLY]: { openaiCompatible: signed } } : undefined),
  };
}

function asItCame(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role !== "assistant") return message;
  let reasoning = "";
  const content = message.content.flatMap((part): typeof message.content => {
    const { field, thoughtSignature } = part.providerOptions?.compatible ?? {};
    // The AI SDK hands Gemini's signature out under one name, and looks for it under another.
    if (thoughtSignature) return [{ ...part, providerOptions: { google: { thoughtSignature } } }];
    if (part.type === "reasoning" && field === "reasoning") reasoning += part.text;
    return field ? [] : [part];
  });
  return {
    ...message,
    content,
    providerOptions: {
      openaiCompatible: { ...message.providerOptions?.openaiCompatible, reasoning: reasoning || undefined },
    },
  };
}
