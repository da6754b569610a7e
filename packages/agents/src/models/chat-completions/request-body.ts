import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";

type Part = Exclude<LanguageModelV3Message["content"], string>[number];

/** Writes what `toCallOptions` can give. Keys that are `undefined` are left out of the JSON. */
export function toRequestBody(
  model: string,
  { prompt, tools = [], responseFormat, providerOptions }: LanguageModelV3CallOptions,
): object {
  const functions = tools.filter((tool) => tool.type === "function");
  return {
    model,
    response_format:
      responseFormat?.type === "json"
        ? { type: "json_schema", json_schema: { schema: responseFormat.schema, strict: true, name: "response" } }
        : undefined,
    ...providerOptions?.compatible,
    messages: prompt.flatMap(toMessages),
    // Some servers refuse an empty list.
    tools: orNone(
      functions.map(({ type, name, description, inputSchema }) => ({
        type,
        function: { name, description, parameters: inputSchema },
      })),
    ),
    stream: true,
    stream_options: { include_usage: true },
  };
}

function toMessages({ role, content }: LanguageModelV3Message): object | object[] {
  if (role === "system") return { role, content };
  if (role === "tool") {
    return content
      .filter((part) => part.type === "tool-result")
      .map(({ toolCallId, output }) => ({
        role,
        tool_call_id: toolCallId,
        content: "value" in output ? output.value : "",
      }));
  }
  const parts: readonly Part[] = content;
  const joined = (type: "text" | "reasoning"): string =>
    parts.map((part) => (part.type === type ? part.text : "")).join("");
  const calls = parts.filter((part) => part.type === "tool-call").map(toCall);
  return {
    role,
    content: joined("text") || (calls.length > 0 ? null : ""),
    reasoning_content: joined("reasoning") || undefined,
    tool_calls: orNone(calls),
  };
}

function toCall({ toolCallId, toolName, input, providerOptions }: Extract<Part, { type: "tool-call" }>): object {
  // Gemini wants back the signature that came with a call.
  const signature = providerOptions?.compatible?.thoughtSignature;
  return {
    id: toolCallId,
    type: "function",
    function: { name: toolName, arguments: JSON.stringify(input) },
    extra_content: signature && { google: { thought_signature: signature } },
  };
}

function orNone<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}
