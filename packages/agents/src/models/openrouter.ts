import type { LanguageModelV3StreamPart } from "@ai-sdk/provider";
import type { Ask, ReplyParts } from "./ask.ts";
import { addThought, type RawEvent, saidIn, type Thought } from "./raw-events.ts";
import { WITH_REPLY } from "./reply-layout.ts";

/**
 * Restores from the raw events what OpenRouter's library loses. That joins neighbouring thinking blocks under the first
 * one's signature, which Claude refuses, drops the `reasoning_details` of a reply with no call, puts {} in place of
 * broken arguments, and does not say why a provider failed.
 */
export function withNothingLost(ask: Ask): Ask {
  return async (options, warn) => restored(await ask(options, warn));
}

async function* restored(parts: ReplyParts): AsyncIterable<LanguageModelV3StreamPart> {
  const details: Thought[] = [];
  const calls: { id?: string; input: string }[] = [];
  let nativeReason: string | undefined;
  for await (const part of parts) {
    const event = part.type === "raw" ? (part.rawValue as RawEvent) : undefined;
    const { reasoning_details, tool_calls } = saidIn(event);
    nativeReason = event?.choices?.[0]?.native_finish_reason ?? nativeReason;
    for (const piece of reasoning_details ?? []) addThought(piece, details);
    for (const { index = calls.length - 1, id, function: piece } of tool_calls ?? [])
      calls[index] = { id: calls[index]?.id ?? id, input: (calls[index]?.input ?? "") + (piece?.arguments ?? "") };

    if (part.type === "finish") {
      const hasFailed = part.finishReason.raw === "error";
      const finishReason = hasFailed ? { unified: "error" as const, raw: nativeReason ?? "error" } : part.finishReason;
      const providerMetadata =
        details.length > 0 ? { [WITH_REPLY]: { openrouter: { reasoning_details: details } } } : undefined;
      yield { ...part, finishReason, providerMetadata };
    } else if (part.type === "tool-call") {
      const written = part.input === "{}" && calls.find((call) => call?.id === part.toolCallId)?.input;
      yield { ...part, input: written || part.input, providerMetadata: undefined };
    } else yield "providerMetadata" in part ? { ...part, providerMetadata: undefined } : part;
  }
}
