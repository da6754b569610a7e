import type {
  LanguageModelV3CallOptions,
  LanguageModelV3ReasoningPart,
  LanguageModelV3StreamPart,
  LanguageModelV3Usage,
  SharedV3Warning,
} from "@ai-sdk/provider";
import { type ModelReply, type ToolCall, toJson, type Usage } from "@are-sim/core";
import type { ProviderData } from "./call-options.ts";
import { FilledContext } from "./hosted-overflow.ts";

export type ReplyParts = AsyncIterable<LanguageModelV3StreamPart> | Iterable<LanguageModelV3StreamPart>;

/** The connection ended with no word on why the reply did. */
export class DroppedStream extends Error {}

/** Gathers a streamed reply. Streaming keeps a long reply from timing out, and shows a call that was cut off. */
export async function readStream(
  parts: ReplyParts,
  onWarning?: (warning: SharedV3Warning) => void,
): Promise<ModelReply> {
  let text = "";
  let finish: Extract<LanguageModelV3StreamPart, { type: "finish" }> | undefined;
  const calls = new Map<string, ToolCall>();
  const reasoning = new Map<string, LanguageModelV3ReasoningPart>();
  const callData: ProviderData["calls"] = {};

  for await (const part of parts) {
    switch (part.type) {
      case "stream-start":
        for (const warning of part.warnings) onWarning?.(warning);
        break;
      case "text-delta":
        text += part.delta;
        break;
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const block = reasoning.get(part.id) ?? { type: "reasoning", text: "" };
        if (part.type === "reasoning-delta") block.text += part.delta;
        block.providerOptions = part.providerMetadata ?? block.providerOptions;
        reasoning.set(part.id, block);
        break;
      }
      case "tool-input-start":
        calls.set(part.id, { id: part.id, name: part.toolName, input: "" });
        break;
      case "tool-input-delta":
        (calls.get(part.id) as ToolCall).input += part.delta;
        break;
      case "tool-call": {
        // A provider fills in {} for no arguments, which would make a call that was cut off at its start look whole.
        const input = part.input === "{}" && calls.get(part.toolCallId)?.input === "" ? "" : part.input;
        calls.set(part.toolCallId, { id: part.toolCallId, name: part.toolName, input });
        if (part.providerMetadata) callData[part.toolCallId] = part.providerMetadata;
        break;
      }
      case "finish":
        finish = part;
        break;
      case "error":
        throw part.error;
    }
  }

  const reason = finish?.finishReason;
  if (!finish || !reason || (reason.raw === undefined && (reason.unified === "other" || reason.unified === "error"))) {
    throw new DroppedStream("the reply ended early");
  }
  // Half a reply that the provider itself calls broken must not be judged as the model's answer.
  if (reason.unified === "error") throw new DroppedStream(`the reply ended with ${reason.raw}`);
  if (reason.raw === "model_context_window_exceeded") throw new FilledContext("the reply filled the context window");
  const stop = reason.unified === "length" ? "length" : reason.unified === "content-filter" ? "refusal" : "end";
  const reply: ModelReply = { text, toolCalls: [...calls.values()], stop, usage: toUsage(finish.usage) };
  if (reasoning.size > 0 || Object.keys(callData).length > 0) {
    reply.providerData = toJson({ reasoning: [...reasoning.values()], calls: callData } satisfies ProviderData);
  }
  return reply;
}

function toUsage({ inputTokens, outputTokens }: LanguageModelV3Usage): Usage {
  return {
    requests: 1,
    inputTokens: inputTokens.total ?? 0,
    outputTokens: outputTokens.total ?? 0,
    cacheReadTokens: inputTokens.cacheRead ?? 0,
    cacheWriteTokens: inputTokens.cacheWrite ?? 0,
    costUsd: null,
  };
}

export type Ask = (options: LanguageModelV3CallOptions, warn: (message: string) => void) => Promise<ReplyParts>;
