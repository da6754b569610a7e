import * as z from "zod";
import { allowed, demand, demandBack, demandShape, JSON_OBJECT } from "./rules.ts";
import { joined, piecesOf } from "./wire.ts";

// Ollama passes over a field that it does not know, so a setting in the wrong place would be lost without a word.
const REQUEST = z.strictObject({
  messages: z.array(
    z.strictObject({
      role: z.enum(["system", "user", "assistant", "tool"]),
      content: z.string().optional(),
      tool_calls: z
        .array(z.looseObject({ function: z.looseObject({ name: z.string(), arguments: JSON_OBJECT }) }))
        .optional(),
      ...allowed("thinking tool_name tool_call_id"),
    }),
  ),
  format: z.union([z.literal("json"), JSON_OBJECT]).optional(),
  think: z.union([z.boolean(), z.string()]).optional(),
  ...allowed("model stream tools options keep_alive truncate shift"),
});

/** Ollama's own /api/chat. */
export const ollama = {
  caches: false,
  check({ body }, exchanges) {
    demandShape(REQUEST, body, (path) => `${path} would be ignored`);
    demand(body.truncate === false && body.shift === false, "the start of a long conversation would be dropped");
    for (const [index, { tool_calls, thinking }] of body.messages.entries()) {
      if (!tool_calls) continue;
      const results = body.messages.slice(index + 1, index + 1 + tool_calls.length);
      demandBack(
        results.map(({ tool_name }) => tool_name),
        tool_calls.map((call) => call.function.name),
        "The names of the calls",
      );
      const source = exchanges.find(({ reply }) => reply.message.tool_calls?.[0].id === tool_calls[0].id);
      if (source && !source.isPiece) demandBack(thinking, source.reply.message.thinking, "`thinking`");
    }
  },
  error: ({ message }) => ({ error: message }),
  isStreamed: ({ body }) => body.stream !== false,

  reply({ body }, { parts, isCut }, { input, output }) {
    const calls = parts
      .filter(({ call }) => call)
      .map(({ id, call, args }, index) => ({ id: `call_${id}`, function: { index, name: call, arguments: args } }));
    return {
      model: body.model,
      created_at: "2026-01-01T00:00:00Z",
      message: {
        role: "assistant",
        content: joined(parts, "say"),
        thinking: joined(parts, "think") || undefined,
        tool_calls: calls.length > 0 ? calls : undefined,
      },
      done: true,
      done_reason: isCut ? "length" : "stop",
      prompt_eval_count: input,
      eval_count: output,
    };
  },

  stream({ model, created_at, message: { content, thinking = "", tool_calls = [] }, ...ending }) {
    const line = (piece, rest = { done: false }) =>
      `${JSON.stringify({ model, created_at, message: { role: "assistant", content: "", ...piece }, ...rest })}\n`;
    const pieces = [
      ...piecesOf(thinking).map((thinking) => ({ thinking })),
      ...piecesOf(content).map((content) => ({ content })),
      ...tool_calls.map((call) => ({ tool_calls: [call] })),
    ];
    return { type: "application/x-ndjson", body: pieces.map((piece) => line(piece)).join("") + line({}, ending) };
  },
};
