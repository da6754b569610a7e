import type { JSONObject } from "@ai-sdk/provider";
import { DroppedStream } from "./endings.ts";

/** A piece of OpenRouter's `reasoning_details`, or of LiteLLM's `thinking_blocks`. */
export type Thought = JSONObject & { type?: string; index?: number; signature?: string };

export interface Said {
  reasoning?: unknown;
  reasoning_content?: unknown;
  reasoning_details?: Thought[] | null;
  thinking_blocks?: Thought[] | null;
  tool_calls?: { index?: number; id?: string; function?: { arguments?: string } }[] | null;
}

interface Outcome {
  object?: string;
  status?: string;
  error?: unknown;
  incomplete_details?: { reason?: string } | null;
}

/** An event of a stream, or a whole reply, as the server sent it. */
export interface RawEvent extends Outcome {
  type?: string;
  response?: Outcome;
  system_fingerprint?: unknown;
  x_groq?: { error?: string };
  choices?: { delta?: Said; message?: Said; error?: unknown; finish_reason?: string; native_finish_reason?: string }[];
}

const TEXT_KEYS: Readonly<Record<string, string>> = {
  "reasoning.text": "text",
  "reasoning.summary": "summary",
  thinking: "thinking",
};

/** Throws if an event says that the reply has failed. Libraries overlook some of these, and drop the codes of others. */
export function requireNoFailure(event: RawEvent | null | undefined): void {
  const { error, choices, x_groq, type, object, response } = event ?? {};
  const given = error || choices?.[0]?.error;
  if (given) throw given;
  if (x_groq?.error) throw new DroppedStream(x_groq.error);
  const isLast = type === "response.completed" || type === "response.incomplete";
  const outcome = object === "response" ? event : isLast ? response : undefined;
  if (outcome?.error) throw outcome.error;
  const { status = "completed", incomplete_details } = outcome ?? {};
  if (status !== "completed" && !incomplete_details?.reason) throw new DroppedStream(`the reply ended as ${status}`);
}

export function saidIn(event: RawEvent | null | undefined): Said {
  const [choice] = event?.choices ?? [];
  return choice?.delta ?? choice?.message ?? {};
}

/** Adds a streamed piece to the block that it continues. Each block has a signature of its own, which comes last. */
export function addThought(piece: Thought, thoughts: Thought[]): void {
  const last = thoughts.at(-1);
  const key = TEXT_KEYS[piece.type ?? ""];
  const isNew = last?.index !== piece.index || (piece.index === undefined && last?.signature);
  if (!last || !key || last.type !== piece.type || isNew) {
    thoughts.push({ ...piece });
    return;
  }
  // Some versions of LiteLLM repeat the whole text with the signature.
  const said = piece.signature && piece[key] === last[key] ? last[key] : `${last[key] ?? ""}${piece[key] ?? ""}`;
  for (const [name, value] of Object.entries(piece)) last[name] ||= value;
  last[key] = said;
}
