import type { JSONObject, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import type { Ask, ReplyParts } from "./ask.ts";

type Detail = JSONObject & { type?: string; index?: number; text?: string };
type CallPiece = { index?: number; id?: string; function?: { arguments?: string } };
type Chunk = { choices?: { delta?: { reasoning_details?: Detail[]; tool_calls?: CallPiece[] } }[] } | undefined;

/**
 * Restores from the raw events what OpenRouter's library loses. That joins neighbouring thinking blocks under the first
 * one's signature, which Claude refuses, drops the `reasoning_details` of a reply with no call, and puts {} in place of
 * broken arguments.
 */
export function withNothingLost(ask: Ask): Ask {
  return async (options, warn) => restored(await ask(options, warn));
}

async function* restored(parts: ReplyParts): AsyncIterable<LanguageModelV3StreamPart> {
  const details: Detail[] = [];
  const calls: { id?: string; input: string }[] = [];
  for await (const part of parts) {
    const delta = part.type === "raw" ? (part.rawValue as Chunk)?.choices?.[0]?.delta : undefined;
    for (const piece of delta?.reasoning_details ?? []) add(piece, details);
    for (const { index = calls.length - 1, id, function: piece } of delta?.tool_calls ?? [])
      calls[index] = { id: calls[index]?.id ?? id, input: (calls[index]?.input ?? "") + (piece?.arguments ?? "") };

    if (part.type === "finish")
      yield details.length > 0 ? { ...part, providerMetadata: { openrouter: { reasoning_details: details } } } : part;
    else if (part.type === "tool-call") {
      const written = part.input === "{}" && calls.find((call) => call?.id === part.toolCallId)?.input;
      yield { ...part, input: written || part.input, providerMetadata: undefined };
    } else yield "providerMetadata" in part ? { ...part, providerMetadata: undefined } : part;
  }
}

function add(piece: Detail, details: Detail[]): void {
  const last = details.at(-1);
  const key = piece.type === "reasoning.summary" ? "summary" : "text";
  if (!last || last.type !== piece.type || last.index !== piece.index || piece.type === "reasoning.encrypted") {
    details.push({ ...piece });
    return;
  }
  const said = `${last[key] ?? ""}${piece[key] ?? ""}`;
  for (const [name, value] of Object.entries(piece)) last[name] ||= value;
  last[key] = said;
}
