import { crc32 } from "node:zlib";
import * as z from "zod";
import { demandAcceptedSettings, demandCallsAnswered, demandThinkingIntact } from "./claude-rules.ts";
import { allowed, demand, demandShape, JSON_OBJECT, OBJECT_SCHEMA, TOOL_NAME } from "./rules.ts";
import { argumentText, piecesOf, signatureOf } from "./wire.ts";

const ID = z.string().regex(/^[\w.:-]{1,64}$/);
const TEXT = z.string().regex(/\S/, "The text field in the ContentBlock object is blank.");
const oneOf = (members) =>
  z
    .strictObject({ ...members, cachePoint: JSON_OBJECT })
    .partial()
    .refine((union) => Object.keys(union).length === 1, "must set exactly one key");
const BLOCK = oneOf({
  text: TEXT,
  reasoningContent: z.strictObject({ reasoningText: z.strictObject({ text: z.string(), ...allowed("signature") }) }),
  toolUse: z.strictObject({ toolUseId: ID, name: TOOL_NAME, input: JSON_OBJECT }),
  toolResult: z.strictObject({ toolUseId: ID, content: z.array(JSON_OBJECT), ...allowed("status") }),
});
const TOOL = oneOf({
  toolSpec: z.strictObject({
    name: TOOL_NAME,
    description: z.string().min(1).optional(),
    inputSchema: z.strictObject({ json: OBJECT_SCHEMA }),
    ...allowed("strict"),
  }),
});
// Converse passes over other fields at the top, and hands `additionalModelRequestFields` to the model, which does not.
const request = (modelFields) =>
  z.looseObject({
    system: z.array(oneOf({ text: TEXT })).optional(),
    messages: z.array(z.strictObject({ role: z.enum(["user", "assistant"]), content: z.array(BLOCK).min(1) })).min(1),
    inferenceConfig: z.strictObject(allowed("maxTokens temperature topP stopSequences")).optional(),
    toolConfig: z.strictObject({ tools: z.array(TOOL).min(1), ...allowed("toolChoice") }).optional(),
    additionalModelRequestFields: z.strictObject(modelFields).optional(),
  });

/** Bedrock's Converse, in front of Claude or of Llama. */
export function bedrock({ isClaude }) {
  const shape = request(isClaude ? allowed("thinking output_config anthropic_beta top_k") : {});
  return {
    reasons: isClaude,
    caches: isClaude,
    check({ body }, exchanges) {
      demandShape(shape, body, (path) => `Malformed input request: extraneous key [${path}] is not permitted`);
      const { messages } = conversationIn(body);
      demand(
        messages.at(-1).role === "user" && messages.every(({ role }, index) => role !== messages[index + 1]?.role),
        "A conversation must alternate between user and assistant roles.",
      );
      demand(
        body.toolConfig || !messages.some(({ content }) => content.some(({ id }) => id)),
        "The toolConfig field must be defined when using toolUse and toolResult content blocks.",
      );
      demandCallsAnswered(messages);
      (isClaude ? checkForClaude : checkForLlama)(body, exchanges);
    },
    error: ({ message }) => ({ message }),
    jsonTool: ({ body }) => body.toolConfig?.tools.find(({ toolSpec }) => toolSpec?.name === "json")?.toolSpec.name,
    isStreamed: ({ url }) => url.pathname.endsWith("-stream"),
    reply,
    stream,
  };
}

const forcedChoice = ({ toolConfig }) => ["any", "tool"].find((key) => toolConfig?.toolChoice?.[key]);

function checkForClaude(body, exchanges) {
  const { inferenceConfig: { temperature, topP } = {}, additionalModelRequestFields: fields = {} } = body;
  const outputSchema = fields.output_config?.format?.schema;
  demandAcceptedSettings({ ...fields, temperature, top_p: topP, forcesTool: forcedChoice(body), outputSchema });
  demandThinkingIntact(
    conversationIn(body),
    exchanges.map(({ request, reply, isPiece }) => ({
      ...conversationIn(request.body),
      content: reply.output.message.content.map(asClaudeBlock),
      isPiece,
    })),
  );
}

function checkForLlama(body) {
  demand(!forcedChoice(body), `This model doesn't support the toolConfig.toolChoice.${forcedChoice(body)} field.`);
  for (const [index, { content }] of body.messages.entries()) {
    demand(
      !content.some((block) => block.cachePoint),
      "You invoked a model that does not support prompt caching.",
      403,
    );
    demand(
      !(content.some((block) => block.toolResult) && content.some((block) => block.text)),
      `messages.${index}.content: Conversation blocks and tool result blocks cannot be provided in the same turn.`,
    );
  }
}

function conversationIn({ system = [], toolConfig, messages }) {
  const bare = (blocks = []) => blocks.filter(({ cachePoint }) => !cachePoint);
  return {
    head: [bare(system), bare(toolConfig?.tools)],
    messages: messages.map(({ role, content }) => ({ role, content: bare(content).map(asClaudeBlock) })),
  };
}

function asClaudeBlock({ text, reasoningContent, toolUse, toolResult }) {
  if (toolUse) return { type: "tool_use", id: toolUse.toolUseId, name: toolUse.name, input: toolUse.input };
  if (toolResult) return { type: "tool_result", tool_use_id: toolResult.toolUseId, content: toolResult.content };
  return reasoningContent ? { type: "thinking", ...reasoningContent.reasoningText } : { type: "text", text };
}

function reply({ body }, { parts, isCut }, { input, cached, output }) {
  const isShown = body.additionalModelRequestFields?.thinking?.display === "summarized";
  const content = parts.map(({ id, think, say, call, args, isPartial }) => {
    if (call) return { toolUse: { toolUseId: `tooluse_${id}`, name: call, input: isPartial ? {} : args } };
    if (say) return { text: say };
    return { reasoningContent: { reasoningText: { text: isShown ? think : "", signature: signatureOf(id) } } };
  });
  return {
    metrics: { latencyMs: 1 },
    output: { message: { role: "assistant", content } },
    stopReason: isCut ? "max_tokens" : parts.some(({ call }) => call) ? "tool_use" : "end_turn",
    usage: {
      inputTokens: input - cached,
      cacheReadInputTokens: cached,
      outputTokens: output,
      totalTokens: input + output,
    },
  };
}

function stream({ output, stopReason, usage, metrics }, _request, { parts }) {
  const events = [
    ["messageStart", { role: "assistant" }],
    ...output.message.content.flatMap((block, contentBlockIndex) => {
      const { input, ...toolUse } = block.toolUse ?? {};
      return [
        // Only a call has a start.
        ...(block.toolUse ? [["contentBlockStart", { contentBlockIndex, start: { toolUse } }]] : []),
        ...deltasOf(block, parts[contentBlockIndex]).map((delta) => [
          "contentBlockDelta",
          { contentBlockIndex, delta },
        ]),
        ["contentBlockStop", { contentBlockIndex }],
      ];
    }),
    ["messageStop", { stopReason }],
    ["metadata", { usage, metrics }],
  ];
  return { type: "application/vnd.amazon.eventstream", body: Buffer.concat(events.map(frameOf)) };
}

function deltasOf({ text, toolUse, reasoningContent }, part) {
  if (text) return piecesOf(text).map((text) => ({ text }));
  if (toolUse)
    return ["", ...piecesOf(argumentText(part).replace(/^{}$/, ""))].map((input) => ({ toolUse: { input } }));
  const { text: thought, signature } = reasoningContent.reasoningText;
  return [...piecesOf(thought).map((text) => ({ text })), { signature }].map((piece) => ({ reasoningContent: piece }));
}

const STRING_HEADER = 7;

/** One message of AWS's binary event stream: two lengths and their checksum, headers, payload, and a checksum of all. */
function frameOf([type, event]) {
  const fields = { ":event-type": type, ":content-type": "application/json", ":message-type": "event" };
  const headers = Buffer.concat(
    Object.entries(fields).flatMap(([name, value]) =>
      [[name.length], name, [STRING_HEADER, 0, value.length], value].map((piece) => Buffer.from(piece)),
    ),
  );
  // `p` is padding, which hides the length of each token.
  const payload = Buffer.from(JSON.stringify({ ...event, p: "abcdefgh" }));
  const lengths = Buffer.concat([word(16 + headers.length + payload.length), word(headers.length)]);
  const message = Buffer.concat([lengths, word(crc32(lengths)), headers, payload]);
  return Buffer.concat([message, word(crc32(message))]);
}

const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
