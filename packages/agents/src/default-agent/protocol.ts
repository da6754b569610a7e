import type { Message, ModelReply, ModelRequest, ToolCall, ToolDescription, ToolResult } from "@are-sim/core";

/** How tools are offered to a model, and how its calls and their results are written. */
export interface Protocol {
  /** Reminds a model whose call was in the wrong form. */
  howToCall: string;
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
    howToCall: "Make the call again through tool calling, with valid JSON for its arguments.",
    request: (messages) => ({ system, messages, tools }),
    callsIn: ({ toolCalls }) => toolCalls,
    answerIn: ({ text }) => text,
    exchange: ({ text, toolCalls, providerData }, results) => [
      { role: "assistant", text, toolCalls, providerData },
      ...(results.length > 0 ? [{ role: "tool" as const, results }] : []),
    ],
  };
}
