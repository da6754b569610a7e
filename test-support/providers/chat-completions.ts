import * as z from "zod";
import { openaiError } from "./responses.ts";
import { allowed, demand, demandBack, demandShape, demandStrictSchema, OBJECT_SCHEMA, TOOL_NAME } from "./rules.ts";
import { argumentText, joined, piecesOf, serverEvents } from "./wire.ts";

const CONTENT = z.union([z.string(), z.array(z.looseObject({ type: z.string() }))]);
const CALL = z.looseObject({
  id: z.string().min(1),
  function: z.looseObject({ name: TOOL_NAME, arguments: z.string() }),
});
const TOOL = z.looseObject({
  type: z.literal("function"),
  function: z.looseObject({ name: TOOL_NAME, parameters: OBJECT_SCHEMA }),
});

/** A server that lists its `fields` refuses all others. */
function shapeOf({ fields, roles = ["system", "developer", "user"] }) {
  const object = (shape, more = "role") =>
    fields ? z.strictObject({ ...allowed(more), ...shape }) : z.looseObject(shape);
  const message = z.discriminatedUnion("role", [
    object({ role: z.enum(roles), content: CONTENT }),
    object(
      { role: z.literal("assistant"), content: CONTENT.nullish(), tool_calls: z.array(CALL).min(1).optional() },
      fields?.assistant,
    ),
    object({ role: z.literal("tool"), content: CONTENT, tool_call_id: z.string() }, fields?.tool),
  ]);
  return object(
    { messages: z.array(message).min(1), tools: z.array(TOOL).min(1).max(128).optional() },
    `model stream temperature top_p stop n tool_choice parallel_tool_calls response_format reasoning_effort
      frequency_penalty presence_penalty ${fields?.request}`,
  );
}

/**
 * Chat Completions in one server's dialect. `reasoningField` is where its reasoning comes and must go back; the other
 * options replace a piece of what OpenAI does.
 */
export function chatCompletions(dialect) {
  const { reasoningField, unknownField, shapeStatus, error = openaiError, reasons = Boolean(reasoningField) } = dialect;
  const shape = shapeOf(dialect);
  return {
    reasons,
    check({ body }, exchanges) {
      demandShape(shape, body, unknownField, shapeStatus);
      const { type, json_schema } = body.response_format ?? {};
      if (dialect.checksStrictSchemas)
        for (const each of [json_schema, ...(body.tools ?? []).map((tool) => tool.function)])
          if (each?.strict) demandStrictSchema(each.schema ?? each.parameters);
      demand(
        type !== "json_object" || /json/i.test(JSON.stringify(body.messages)),
        "'messages' must contain the word 'json' in some form, to use 'response_format' of type 'json_object'.",
      );
      dialect.check?.(body);
      demandCallsAnswered(body.messages);
      for (const { reply, isPiece } of exchanges) {
        const sent = reply.choices[0].message;
        const returned = body.messages.find(
          (message) => message.role === "assistant" && keyOf(message) === keyOf(sent),
        );
        if (returned && !isPiece && sent[reasoningField]?.length > 0)
          demandBack(returned[reasoningField], sent[reasoningField], `\`${reasoningField}\``);
      }
    },
    error,
    isStreamed: ({ body }) => body.stream,
    reply: (request, scripted, tokens) => reply(dialect, request, scripted, tokens),
    stream: (whole, request) => stream(dialect, whole, request),
  };
}

const keyOf = ({ tool_calls, content }) => tool_calls?.[0].id ?? content;

function demandCallsAnswered(messages) {
  let open = [];
  for (const { role, tool_calls = [], tool_call_id } of [...messages, { role: "end" }]) {
    if (role === "tool") {
      demand(
        open.includes(tool_call_id),
        "A message with role 'tool' must be a response to a message with 'tool_calls'.",
      );
      open = open.filter((id) => id !== tool_call_id);
    } else {
      demand(open.length === 0, `The following tool_call_ids did not have response messages: ${open}`);
      open = tool_calls.map(({ id }) => id);
    }
  }
}

function reply(dialect, { body }, { id, parts, isCut }, tokens) {
  const { reasoningField, callId = (id) => `call_${id}` } = dialect;
  const calls = parts
    .filter(({ call }) => call)
    .map((part) => ({
      id: callId(part.id),
      type: "function",
      function: { name: part.call, arguments: argumentText(part) },
    }));
  const message = {
    role: "assistant",
    content: joined(parts, "say") || null,
    ...(reasoningField && tokens.reasoning > 0 && { [reasoningField]: joined(parts, "think") }),
    ...(calls.length > 0 && { tool_calls: calls }),
    ...dialect.message?.(parts, calls),
  };
  return {
    id: `chatcmpl-${id}`,
    object: "chat.completion",
    created: 1,
    model: body.model ?? "gpt-4.1",
    choices: [{ index: 0, message, finish_reason: isCut ? "length" : calls.length > 0 ? "tool_calls" : "stop" }],
    usage: {
      prompt_tokens: tokens.input,
      completion_tokens: tokens.output,
      total_tokens: tokens.input + tokens.output,
      prompt_tokens_details: { cached_tokens: tokens.cached },
      completion_tokens_details: { reasoning_tokens: tokens.reasoning },
      ...dialect.usage?.(tokens),
    },
  };
}

function stream(dialect, { choices: [{ message, finish_reason }], usage, ...whole }, { body }) {
  const { reasoningField, hasWholeCalls, opening = [], lastChunk } = dialect;
  const chunk = (rest) => ({ ...whole, object: "chat.completion.chunk", ...rest });
  const choice = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
  const piecesIn = (field) => piecesOf(message[field] ?? "").map((piece) => ({ [field]: piece }));
  const calls = (message.tool_calls ?? []).flatMap((call, index) => {
    if (hasWholeCalls) return { ...call, index };
    const pieces = piecesOf(call.function.arguments).map((piece) => ({ index, function: { arguments: piece } }));
    return [{ ...call, index, function: { ...call.function, arguments: "" } }, ...pieces];
  });
  const deltas = [
    { role: "assistant", content: "" },
    ...(dialect.deltas?.(message) ?? [...piecesIn(reasoningField), ...piecesIn("content")]),
    ...calls.map((call) => ({ tool_calls: [call] })),
  ];
  return serverEvents([
    ...opening,
    ...deltas.map((delta) => chunk(choice(delta))),
    chunk({ ...choice({}, finish_reason), ...lastChunk?.(usage) }),
    // OpenAI's way: usage comes in a chunk of its own, and only to those who ask.
    ...(!lastChunk && body.stream_options?.include_usage ? [chunk({ choices: [], usage })] : []),
    "data: [DONE]",
  ]);
}
