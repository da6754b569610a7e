import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import { contentsOf, resultsOf, toTools } from "../chat-completions/request-body.ts";

/** A request to /api/chat. Keys that are `undefined` are left out of the JSON. */
export function toRequestBody(
  model: string,
  { prompt, tools, responseFormat, temperature, maxOutputTokens, providerOptions }: LanguageModelV3CallOptions,
): object {
  const effort = providerOptions?.compatible?.reasoning_effort;
  return {
    model,
    messages: prompt.flatMap(toMessages),
    tools: toTools(tools),
    format: responseFormat?.type === "json" ? responseFormat.schema : undefined,
    think: effort === "none" ? false : effort,
    options: (temperature ?? maxOutputTokens) === undefined ? undefined : { temperature, num_predict: maxOutputTokens },
    stream: true,
    // By default, Ollama drops the start of a conversation to make room for the prompt, and again for the reply.
    truncate: false,
    shift: false,
  };
}

function toMessages({ role, content }: LanguageModelV3Message): object | object[] {
  if (role === "system") return { role, content };
  if (role === "tool")
    return resultsOf(content).map(({ id, name, text }) => ({ role, tool_call_id: id, tool_name: name, content: text }));
  const { text, reasoning, calls } = contentsOf(content);
  return {
    role,
    content: text,
    thinking: reasoning,
    tool_calls: calls?.map(({ toolCallId, toolName, input }, index) => ({
      id: toolCallId,
      function: { index, name: toolName, arguments: input },
    })),
  };
}
