import { describeIssues } from "@are-sim/core";
import * as z from "zod";
import { GatheredReply } from "../chat-completions/gathered-reply.ts";
import { DroppedStream } from "../read-stream.ts";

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

/** Reads one JSON object from each line. `cutAt` has the tokens of a reply that ran out of room. */
export function readReply(body: string): { reply: GatheredReply; cutAt?: { input: number; output: number } } {
  const reply = new GatheredReply();
  let calls = 0;
  // What follows the last line end was broken off.
  for (const line of body.split("\n").slice(0, -1).filter(Boolean)) {
    const { message, done, done_reason, prompt_eval_count: input, eval_count: output } = parseLine(line);
    // Each call comes whole.
    const tool_calls = message?.tool_calls?.map(({ id, function: call }) => ({
      id,
      index: calls++,
      function: { name: call.name, arguments: JSON.stringify(call.arguments ?? {}) },
    }));
    const delta = { content: message?.content, reasoning: message?.thinking, tool_calls };
    reply.add({
      choices: [{ delta, finish_reason: done ? done_reason : undefined }],
      usage: { prompt_tokens: input, completion_tokens: output },
    });
    if (done && done_reason === "length") return { reply, cutAt: { input, output } };
  }
  return { reply };
}

function parseLine(line: string): z.infer<typeof LINE> {
  const value = JSON.parse(line);
  // Before the first line, the same fault would be an HTTP 500, which is tried again.
  if (typeof value?.error === "string") throw new DroppedStream(value.error);
  const { success, data, error } = LINE.safeParse(value);
  if (success) return data;
  throw new Error(`the reply is not in Ollama's format (${describeIssues(error)}): ${line}`);
}
