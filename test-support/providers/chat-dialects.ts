import { chatCompletions } from "./chat-completions.ts";
import { demand } from "./rules.ts";
import { joined, piecesOf, signatureOf } from "./wire.ts";

const withUsage = (usage) => ({ usage });

/** OpenAI's own rules, as Azure has them. */
export const azureChat = chatCompletions({
  fields: {
    request:
      "max_completion_tokens max_tokens seed store metadata stream_options user logit_bias logprobs top_logprobs",
    assistant: "name refusal",
  },
  unknownField: (path) => `Unrecognized request argument supplied: ${path}`,
  checksStrictSchemas: true,
  opening: [{ id: "", object: "", created: 0, model: "", choices: [], prompt_filter_results: [] }],
  check({ max_tokens, stream, stream_options }) {
    // A deployment's name does not tell whether its model is one of those that still take it.
    demand(!max_tokens, "Unsupported parameter: 'max_tokens' is not supported with this model.");
    demand(stream || !stream_options, "The 'stream_options' parameter is only allowed when 'stream' is enabled.");
  },
});

/** llama.cpp and LiteLLM's proxy say `reasoning_content`, and vLLM says `reasoning`. They pass over other fields. */
export const compatible = (reasoningField) => chatCompletions({ reasoningField });

export const deepseek = chatCompletions({
  reasoningField: "reasoning_content",
  usage: ({ input, cached }) => ({ prompt_cache_hit_tokens: cached, prompt_cache_miss_tokens: input - cached }),
  lastChunk: withUsage,
  check({ messages, tools, response_format }) {
    demand(response_format?.type !== "json_schema", "This response_format type is unavailable now");
    demand(
      !tools || messages.every((message) => !message.tool_calls || typeof message.reasoning_content === "string"),
      "The `reasoning_content` in the thinking mode must be passed back to the API.",
    );
  },
});

export const groq = chatCompletions({
  reasoningField: "reasoning",
  fields: {
    request:
      "max_completion_tokens max_tokens include_reasoning reasoning_format seed service_tier stream_options user",
    assistant: "name reasoning",
  },
  unknownField: (path) => `property '${path}' is unsupported`,
  checksStrictSchemas: true,
  hasWholeCalls: true,
  lastChunk: (usage) => ({ usage, x_groq: { id: "req_1", usage } }),
  check({ stream, tools, response_format }) {
    const isStructured = response_format?.type === "json_schema";
    demand(!(isStructured && stream), "`response_format` does not support streaming");
    demand(!(isStructured && tools), "json mode cannot be combined with tool/function calling");
  },
});

/** Its docs ask for `reasoning_content` back, since the cache misses without it. */
export const xai = chatCompletions({
  reasoningField: "reasoning_content",
  hasWholeCalls: true,
  // Here the reasoning is no part of `completion_tokens`.
  usage: ({ output, reasoning }) => ({ completion_tokens: output - reasoning }),
  error: ({ message }) => ({ code: "Client specified an invalid argument", error: message }),
});

const textChunk = (text) => ({ type: "text", text });
const thinkingChunk = (text) => ({ type: "thinking", thinking: [textChunk(text)] });

export const mistral = chatCompletions({
  reasons: true,
  fields: {
    request: "max_tokens random_seed metadata prediction prompt_mode prompt_cache_key safe_prompt",
    assistant: "prefix",
    tool: "name",
  },
  roles: ["system", "user"],
  shapeStatus: 422,
  unknownField: (path) => `${path}: Extra inputs are not permitted`,
  error: ({ status, message }) => ({
    object: "error",
    message: status === 422 ? { detail: [{ type: "extra_forbidden", loc: ["body"], msg: message }] } : message,
    type: "invalid_request_error",
    param: null,
    code: null,
  }),
  callId: (id) => id.padStart(9, "M"),
  hasWholeCalls: true,
  usage: () => ({ completion_tokens_details: undefined }),
  lastChunk: withUsage,
  message(parts, calls) {
    const [think, say] = [joined(parts, "think"), joined(parts, "say")];
    return {
      content: think ? [thinkingChunk(think), ...(say ? [textChunk(say)] : [])] : say,
      tool_calls: calls.length > 0 ? calls.map(({ type, ...call }) => call) : null,
    };
  },
  deltas: ({ content }) =>
    (Array.isArray(content) ? content : [textChunk(content)]).flatMap(({ text, thinking }) =>
      thinking
        ? piecesOf(thinking[0].text).map((piece) => ({ content: [thinkingChunk(piece)] }))
        : piecesOf(text).map((piece) => ({ content: piece })),
    ),
  check({ messages }) {
    for (const [index, { role, content, tool_calls = [] }] of messages.entries()) {
      demand(
        messages[index - 1]?.role !== "tool" || role === "tool" || role === "assistant",
        `Unexpected role '${role}' after role 'tool'`,
      );
      demand(
        role !== "assistant" || content?.length > 0 || tool_calls.length > 0,
        "Assistant message must have either content or tool_calls, but not none.",
      );
      for (const { id } of tool_calls)
        demand(/^[a-z\d]{9}$/i.test(id), `Tool call id was ${id} but must be a-z, A-Z, 0-9, with a length of 9.`);
    }
  },
});

export const OPENROUTER_COST = 0.0125;

const DETAILS = {
  Anthropic: (parts) =>
    parts
      .filter(({ think }) => think)
      .map(({ id, think }) => ({
        type: "reasoning.text",
        text: think,
        signature: signatureOf(id),
        format: "anthropic-claude-v1",
      })),
  Google: (parts, calls) => [
    { type: "reasoning.encrypted", id: calls[0]?.id, data: signatureOf(parts[0].id), format: "google-gemini-v1" },
  ],
};

/** OpenRouter, in front of a vendor that signs its reasoning. */
export const openrouter = (vendor) =>
  chatCompletions({
    reasoningField: "reasoning_details",
    opening: [": OPENROUTER PROCESSING"],
    usage: () => ({ cost: OPENROUTER_COST, is_byok: false }),
    lastChunk: withUsage,
    error: ({ status, message }) => ({
      error:
        status === 400
          ? { code: status, message: "Provider returned error", metadata: { raw: message, provider_name: vendor } }
          : { code: status, message },
    }),
    message(parts, calls) {
      const reasoning_details = DETAILS[vendor](parts, calls).map((detail, index) => ({ ...detail, index }));
      return { reasoning: joined(reasoning_details, "text") || null, reasoning_details };
    },
    deltas: ({ reasoning_details, content }) => [
      ...reasoning_details.flatMap(({ text = "", ...detail }) => [
        ...piecesOf(text).map((piece) => ({
          reasoning: piece,
          reasoning_details: [{ ...detail, text: piece, signature: "" }],
        })),
        // The signature follows its text, in a delta of its own.
        { reasoning: null, reasoning_details: [detail] },
      ]),
      ...piecesOf(content ?? "").map((piece) => ({ content: piece })),
    ],
  });
