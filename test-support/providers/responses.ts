import * as z from "zod";
import { allowed, demand, demandBack, demandShape, demandStrictSchema, OBJECT_SCHEMA, TOOL_NAME } from "./rules.ts";
import { argumentText, piecesOf, serverEvents, signatureOf } from "./wire.ts";

const CALL_ID = z.string().min(1).max(64);
const ITEM = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("message").optional(),
    role: z.enum(["system", "developer", "user", "assistant"]),
    content: z.union([z.string(), z.array(z.looseObject({ type: z.string(), text: z.string() }))]),
    phase: z.enum(["commentary", "final_answer"]).nullish(),
    ...allowed("id status"),
  }),
  z.strictObject({
    type: z.literal("reasoning"),
    summary: z.array(z.strictObject({ type: z.literal("summary_text"), text: z.string() })),
    ...allowed("id encrypted_content content status"),
  }),
  z.strictObject({
    type: z.literal("function_call"),
    call_id: CALL_ID,
    name: TOOL_NAME,
    arguments: z.string(),
    ...allowed("id status"),
  }),
  z.strictObject({ type: z.literal("function_call_output"), call_id: CALL_ID, ...allowed("output id status") }),
  z.strictObject({ type: z.literal("item_reference"), id: z.string() }),
]);
const REQUEST = z.strictObject({
  input: z.array(ITEM).min(1),
  tools: z
    .array(
      z.strictObject({
        type: z.literal("function"),
        name: TOOL_NAME,
        parameters: OBJECT_SCHEMA,
        ...allowed("description strict"),
      }),
    )
    .optional(),
  max_output_tokens: z.int().min(16).optional(),
  ...allowed(`include instructions metadata model parallel_tool_calls prompt_cache_key prompt_cache_options
    prompt_cache_retention reasoning safety_identifier service_tier store stream stream_options temperature text
    tool_choice top_p truncation user`),
});

export const openaiError = ({ status, message }) => ({
  error: { message, type: "invalid_request_error", param: null, code: status === 401 ? "invalid_api_key" : null },
});

/** OpenAI's Responses, for a model that reasons and an account that stores nothing. */
export const responses = {
  check({ body }, exchanges) {
    demandShape(REQUEST, body, (path) => `Unknown parameter: '${path}'.`);
    demandBack(body.store, false, "`store: false`");
    demand(
      body.temperature === undefined || body.reasoning?.effort === "none",
      "Unsupported parameter: 'temperature' is not supported with this model.",
    );
    for (const { strict, parameters } of body.tools ?? []) if (strict) demandStrictSchema(parameters);
    if (body.text?.format?.strict) demandStrictSchema(body.text.format.schema);
    demandItems(body.input, exchanges);
    for (const { reply, isPiece } of exchanges) if (!isPiece) demandReplyIntact(body.input, reply.output);
  },
  error: openaiError,
  isStreamed: ({ body }) => body.stream,
  reply,
  stream,
};

function demandItems(input, exchanges) {
  const sent = exchanges.flatMap(({ reply }) => reply.output);
  const has = (type, id) => input.some((item) => item.type === type && item.call_id === id);
  for (const [index, { type, id, call_id, role, content, encrypted_content }] of input.entries()) {
    const notStored = `Item with id '${id}' not found. Items are not persisted when \`store\` is set to false.`;
    demand(type !== "item_reference", notStored, 404);
    if (call_id) {
      demand(has("function_call_output", call_id), `No tool output found for function call ${call_id}.`);
      demand(has("function_call", call_id), `No tool call found for function call output with call_id ${call_id}.`);
    }
    const textType = role === "assistant" ? "output_text" : "input_text";
    if (role && Array.isArray(content))
      for (const part of content) demand(part.type === textType, `Invalid value: '${part.type}'.`);
    if (type !== "reasoning") continue;
    demand(encrypted_content, notStored, 404);
    demand(
      sent.some((item) => item.encrypted_content === encrypted_content && item.id === (id ?? item.id)),
      `The encrypted content for item ${id} could not be verified.`,
    );
    const next = input.slice(index).find((item) => item.type !== "reasoning");
    demand(
      next?.role === "assistant" || next?.type === "function_call",
      `Item '${id}' of type 'reasoning' was provided without its required following item.`,
    );
  }
}

const textOf = (content) => (Array.isArray(content) ? content.map(({ text }) => text).join("") : content);

/** If any item of a reply is in the input, all of them are, in order and with their phases. */
function demandReplyIntact(input, output) {
  const keyOf = ({ type, id, call_id, encrypted_content, role, content }) =>
    type === "reasoning" ? (encrypted_content ?? id) : (call_id ?? `${role}: ${textOf(content)}`);
  const outline = (items) => items.map((item) => [keyOf(item), item.phase]);
  const returned = input.filter(
    (item) => item.type !== "function_call_output" && output.map(keyOf).includes(keyOf(item)),
  );
  if (returned.length > 0) demandBack(outline(returned), outline(output), "A reply's items and `phase`");
}

function reply({ body }, { id, parts, isCut }, { input, cached, output, reasoning }) {
  const phase = parts.some(({ call }) => call) ? "commentary" : "final_answer";
  const items = parts.map((part) => {
    const { id, think, say, call } = part;
    const status = isCut && part === parts.at(-1) ? "incomplete" : "completed";
    if (call)
      return {
        id: `fc_${id}`,
        type: "function_call",
        status,
        call_id: `call_${id}`,
        name: call,
        arguments: argumentText(part),
      };
    if (say) {
      const content = [{ type: "output_text", annotations: [], logprobs: [], text: say }];
      return { id: `msg_${id}`, type: "message", status, role: "assistant", phase, content };
    }
    return {
      id: `rs_${id}`,
      type: "reasoning",
      summary: body.reasoning?.summary ? [{ type: "summary_text", text: think }] : [],
      // OpenAI now sends it unasked, but Azure is not known to.
      ...(body.include?.includes("reasoning.encrypted_content") && { encrypted_content: signatureOf(id) }),
    };
  });
  return {
    id: `resp_${id}`,
    object: "response",
    created_at: 1,
    model: body.model,
    status: isCut ? "incomplete" : "completed",
    error: null,
    incomplete_details: isCut ? { reason: "max_output_tokens" } : null,
    output: items,
    usage: {
      input_tokens: input,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: reasoning },
      total_tokens: input + output,
    },
  };
}

function stream(response) {
  const begun = { ...response, status: "in_progress", incomplete_details: null, output: [], usage: null };
  const events = [
    { type: "created", response: begun },
    { type: "in_progress", response: begun },
    ...response.output.flatMap((item, output_index) => {
      const [empty, inner] = eventsOf(item);
      return [
        { type: "output_item.added", output_index, item: { ...item, ...empty } },
        ...inner.map((event) => ({ ...event, output_index, item_id: item.id })),
        { type: "output_item.done", output_index, item },
      ];
    }),
    { type: response.status, response },
  ];
  return serverEvents(
    events.map((event, sequence_number) => ({ ...event, type: `response.${event.type}`, sequence_number })),
  );
}

function eventsOf({ type, content, summary, encrypted_content, arguments: text }) {
  if (type === "message")
    return [
      { status: "in_progress", content: [] },
      partEvents(content[0], "content_part", "output_text", { content_index: 0 }),
    ];
  if (type === "reasoning") {
    // Only the finished item has all of the encrypted content.
    const empty = { summary: [], encrypted_content: encrypted_content?.slice(0, 8) };
    return [
      empty,
      summary.flatMap((part) =>
        partEvents(part, "reasoning_summary_part", "reasoning_summary_text", { summary_index: 0 }),
      ),
    ];
  }
  const deltas = piecesOf(text).map((delta) => ({ type: "function_call_arguments.delta", delta }));
  return [
    { status: "in_progress", arguments: "" },
    [...deltas, { type: "function_call_arguments.done", arguments: text }],
  ];
}

function partEvents(part, partName, textName, place) {
  return [
    { type: `${partName}.added`, part: { ...part, text: "" } },
    ...piecesOf(part.text).map((delta) => ({ type: `${textName}.delta`, delta })),
    { type: `${textName}.done`, text: part.text },
    { type: `${partName}.done`, part },
  ].map((event) => ({ ...event, ...place }));
}
