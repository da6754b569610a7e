import type { Message, ModelReply, ModelRequest, ToolCall, ToolDescription, ToolResult } from "@are-sim/core";

/** How tools are offered to a model, and how its calls and their results are written. */
export interface Protocol {
  request(messages: readonly Message[]): ModelRequest;
  callsIn(reply: ModelReply): ToolCall[];
  /** The message for the user, in a reply with no call. */
  answerIn(reply: ModelReply): string;
  /** What to add to the conversation for a reply and the results of its calls. */
  exchange(reply: ModelReply, results: ToolResult[]): Message[];
}

/** The provider's own tool calling. */
export function nativeProtocol(system: string, tools: readonly ToolDescription[]): Protocol {
  return {
    request: (messages) => ({ system, messages, tools }),
    callsIn: ({ toolCalls }) => toolCalls,
    answerIn: ({ text }) => text,
    exchange: ({ text, toolCalls, providerData }, results) => [
      { role: "assistant", text, toolCalls, providerData },
      ...(results.length > 0 ? [{ role: "tool" as const, results }] : []),
    ],
  };
}
