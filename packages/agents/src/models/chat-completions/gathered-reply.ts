import type { LanguageModelV3FinishReason, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import { DroppedStream } from "../read-stream.ts";
import type { CallDelta, Chunk, Delta } from "./chunk.ts";

const FINISH_REASONS = new Map<string, LanguageModelV3FinishReason["unified"]>([
  ["length", "length"],
  ["content_filter", "content-filter"],
  // OpenRouter's word for a provider that failed half way.
  ["error", "error"],
]);

/** Joins the chunks of one reply. */
export class GatheredReply {
  isOllamas = false;
  #text = "";
  #reasoning = "";
  #hasRefused = false;
  #finishReason: string | undefined;
  #usage: Chunk["usage"];
  readonly #callDeltas: CallDelta[] = [];

  add({ choices: [choice], usage, system_fingerprint }: Chunk): void {
    this.isOllamas ||= system_fingerprint === "fp_ollama";
    this.#usage = usage ?? this.#usage;
    this.#finishReason = choice?.finish_reason ?? this.#finishReason;
    if (!choice?.delta) return;
    const { reasoning_content, reasoning, content, refusal, tool_calls } = choice.delta;
    this.#reasoning += reasoning_content ?? reasoning ?? "";
    this.#addContent(content);
    if (typeof refusal === "string" && refusal) {
      this.#hasRefused = true;
      this.#text += refusal;
    }
    for (const delta of tool_calls ?? []) this.#callDeltas.push(delta);
  }

  async parts(): Promise<LanguageModelV3StreamPart[]> {
    const raw = this.#finishReason;
    if (raw === undefined) throw new DroppedStream("the reply ended early");
    const parts = this.#callDeltas.length > 0 ? (await import("./tool-calls.ts")).callPartsOf(this.#callDeltas) : [];
    if (this.#reasoning) parts.push({ type: "reasoning-delta", id: "reasoning", delta: this.#reasoning });
    const unified = raw === "stop" && this.#hasRefused ? "content-filter" : (FINISH_REASONS.get(raw) ?? "stop");
    const { prompt_tokens, completion_tokens, prompt_tokens_details } = this.#usage ?? {};
    const cacheRead = prompt_tokens_details?.cached_tokens ?? 0;
    const usage = {
      inputTokens: { total: prompt_tokens ?? 0, cacheRead, cacheWrite: 0, noCache: undefined },
      outputTokens: { total: completion_tokens ?? 0, text: undefined, reasoning: undefined },
    };
    parts.push({ type: "text-delta", id: "text", delta: this.#text });
    parts.push({ type: "finish", finishReason: { unified, raw }, usage });
    return parts;
  }

  /** Mistral sends a list, with its thinking as a list within that. */
  #addContent(content: Delta["content"]): void {
    if (!Array.isArray(content)) {
      this.#text += content ?? "";
      return;
    }
    for (const part of content) {
      this.#text += textOf(part);
      if (part.type === "thinking" && Array.isArray(part.thinking))
        this.#reasoning += part.thinking.map(textOf).join("");
    }
  }
}

function textOf(part: { type?: unknown; text?: unknown } | null): string {
  return part?.type === "text" && typeof part.text === "string" ? part.text : "";
}
