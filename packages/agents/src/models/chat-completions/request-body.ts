import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";

type Part = Exclude<LanguageModelV3Message["content"], string>[number];
type Call = Extract<Part, { type: "tool-call" }>;

/** Writes what `toCallOptions` can give. Keys that are `undefined` are left out of the JSON. */
export function toRequestBody(
  model: string,
  { prompt, tools, responseFormat, temperature, maxOutputTokens, providerOptions }: LanguageModelV3CallOptions,
): object {
  return {
    model,
    temperature,
    // OpenAI's reasoning models refuse the older name, which is the only one that some servers know.
    [/^(gpt-|o)\d/.test(model) ? "max_completion_tokens" : "max_tokens"]: maxOutputTokens,
    response_format:
      responseFormat?.type === "json"
        ? { type: "json_schema", json_schema: { schema: responseFormat.schema, strict: true, name: "response" } }
        : undefined,
    ...providerOptions?.compatible,
    messages: prompt.flatMap(toMessages),
    tools: toTools(tools),
    stream: true,
    stream_options: { include_usage: true },
  };
}

export function toTools(tools: LanguageModelV3CallOptions["tools"] = []): object[] | undefined {
  const functions = tools.filter((tool) => tool.type === "function");
  // Some servers refuse an empty list.
  return orNone(
    functions.map(({ type, name, description, inputSchema }) => ({
      type,
      function: { name, description, parameters: inputSchema },
    })),
  );
}

export function resultsOf(parts: readonly Part[]): { id: string; name: string; text: unknown }[] {
  return parts
    .filter((part) => part.type === "tool-result")
    .map(({ toolCallId, toolName, output }) => ({
      id: toolCallId,
      name: toolName,
      text: "value" in output ? output.value : "",
    }));
}

export function contentsOf(parts: readonly Part[]): { text: string; reasoning?: string; calls?: Call[] } {
  const joined = (type: "text" | "reasoning"): string =>
    parts.map((part) => (part.type === type ? part.text : "")).join("");
  const calls = parts.filter((part) => part.type === "tool-call");
  return { text: joined("text"), reasoning: joined("reasoning") || undefined, calls: orNone(calls) };
}

function toMessages({ role, content }: LanguageModelV3Message): object | object[] {
  if (role === "system") return { role, content };
  if (role === "tool") return resultsOf(content).map(({ id, text }) => ({ role, tool_call_id: id, content: text }));
  const { text, reasoning, calls } = contentsOf(content);
  return { role, content: text || (calls ? null : ""), reasoning_content: reasoning, tool_calls: calls?.map(toCall) };
}

function toCall({ toolCallId, toolName, input, providerOptions }: Call): object {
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
