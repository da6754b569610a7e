import { describeIssues } from "@are-sim/core";
import * as z from "zod";

const text = z.string().nullish();
const count = z.number().nullish();

const CALL_DELTA = z.object({
  /** Gemini sends none. */
  index: count,
  id: text,
  function: z.object({ name: text, arguments: text }),
  extra_content: z.object({ google: z.object({ thought_signature: text }).nullish() }).nullish(),
});

const DELTA = z.object({
  content: z.union([z.string(), z.array(z.looseObject({ type: z.string() }))]).nullish(),
  /** Some servers send `false`. */
  refusal: z.unknown().optional(),
  reasoning_content: text,
  reasoning: text,
  tool_calls: z.array(CALL_DELTA).nullish(),
});

const CHUNK = z.object({
  system_fingerprint: z.unknown().optional(),
  choices: z.array(z.object({ delta: DELTA.nullish(), finish_reason: text })),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
    })
    .nullish(),
});

export type CallDelta = z.infer<typeof CALL_DELTA>;
export type Delta = z.infer<typeof DELTA>;
export type Chunk = z.infer<typeof CHUNK>;

/** Throws the error that an event holds, as the server wrote it. */
export function parseChunk(data: string): Chunk {
  const value = JSON.parse(data);
  if (value?.error) throw typeof value.error === "object" ? value.error : new Error(String(value.error));
  const { success, data: chunk, error } = CHUNK.safeParse(value);
  if (success) return chunk;
  throw new Error(`the reply is not in the format of Chat Completions (${describeIssues(error)}): ${data}`);
}
