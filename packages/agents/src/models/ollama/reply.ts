import type { LanguageModelV3StreamPart } from "@ai-sdk/provider";
import { generateId } from "@ai-sdk/provider-utils";
import { describeIssues, jsonOrNothing } from "@are-sim/core";
import * as z from "zod";
import { DroppedStream } from "../endings.ts";

const CALL = z.object({
  /** Older versions send none. */
  id: z.string().optional(),
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
});

const LINE = z.object({
  message: z
    .object({ content: z.string().nullish(), thinking: z.string().nullish(), tool_calls: z.array(CALL).nullish() })
    .optional(),
  done: z.boolean(),
  done_reason: z.string().default("stop"),
  prompt_eval_count: z.number().default(0),
  eval_count: z.number().default(0),
});

/** Reads one JSON object from each line. */
export function* readReply(body: string): Iterable<LanguageModelV3StreamPart> {
  const lines = body.split("\n");
  // What follows the last line end was broken off, unless it is the one object of a server that does not stream.
  if (jsonOrNothing(lines.at(-1) ?? "") === undefined) lines.pop();
  for (const line of lines.filter(Boolean)) {
    const { message, done, done_reason: raw, prompt_eval_count, eval_count } = parseLine(line);
    if (message?.thinking) yield { type: "reasoning-delta", id: "", delta: message.thinking };
    if (message?.content) yield { type: "text-delta", id: "", delta: message.content };
    for (const { id = generateId(), function: call } of message?.tool_calls ?? [])
      yield { type: "tool-call", toolCallId: id, toolName: call.name, input: JSON.stringify(call.arguments ?? {}) };
    if (!done) continue;
    const usage = {
      inputTokens: { total: prompt_eval_count, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
      outputTokens: { total: eval_count, text: undefined, reasoning: undefined },
    };
    yield { type: "finish", finishReason: { unified: "other", raw }, usage };
  }
}

function parseLine(line: string): z.infer<typeof LINE> {
  const value = JSON.parse(line);
  // Before the first line, the same fault would be an HTTP 500, which is tried again.
  if (typeof value?.error === "string") throw new DroppedStream(value.error);
  const { success, data, error } = LINE.safeParse(value);
  if (success) return data;
  throw new Error(`the reply is not in Ollama's format (${describeIssues(error)}): ${line}`);
}
