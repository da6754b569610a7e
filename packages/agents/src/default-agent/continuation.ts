import {
  type AgentHandle,
  jsonOrNothing,
  type Message,
  type ModelReply,
  THINK_TAG,
  type ToolCall,
} from "@are-sim/core";
import { parse as parsePartialJson } from "partial-json";
import type { Protocol } from "./protocol.ts";

const MAX_CONTINUATIONS = 16;
/** A reply that repeats this much of the opening has started again. */
const RESTART_LENGTH = 60;
const CONTINUE_TEXT =
  "The output limit cut your reply off. Go on from its very next character. Repeat nothing, and add no preamble.";
const CONTINUE_CALL =
  "The output limit cut that call off, so it has not run. Write the rest of its JSON arguments as plain text, " +
  "from their very next character. Repeat nothing, and add no preamble.";

/** Asks for one reply, and has the model go on for as long as the output limit cuts it off. */
export async function generateWhole(
  handle: AgentHandle,
  protocol: Protocol,
  history: readonly Message[],
): Promise<ModelReply> {
  let whole = await handle.model.generate(protocol.request(history));
  // A later reply's is bound to messages that the conversation will not keep.
  const { providerData } = whole;
  for (let round = 0; round < MAX_CONTINUATIONS && whole.stop === "length"; round++) {
    const last = whole.toolCalls.at(-1);
    if (last && isJson(last.input)) return { ...whole, stop: "end" };
    if (handle.remaining.steps === 0) break;
    // Providers refuse a call with broken arguments in the history, so it goes back as text.
    const written = whole.thinkBlock === "unfinished" ? THINK_TAG + (whole.reasoning ?? "") : whole.text;
    const soFar = [written, ...whole.toolCalls.map(({ name, input }) => `[Call to ${name}] ${input}`)]
      .filter(Boolean)
      .join("\n");
    const prompt: Message[] = [
      { role: "assistant", text: soFar },
      { role: "user", text: last ? CONTINUE_CALL : CONTINUE_TEXT },
    ];
    const next = await handle.model.generate(protocol.request([...history, ...prompt]));
    const stitched = last ? extendCall(handle, whole, last, next) : extendText(handle, answerSoFar(whole, next), next);
    whole = { ...stitched, ...thinkingOf(whole, next), malformedCall: next.malformedCall, providerData };
  }
  return whole;
}

/** What can be saved of a message to the user that was never finished. */
export function unfinishedMessage(handle: AgentHandle, protocol: Protocol, reply: ModelReply): string {
  const last = protocol.callsIn(reply).at(-1);
  if (!last) return protocol.answerIn(reply);
  return handle.isReplyTool(last.name) ? contentOf(last) : "";
}

/** Where the prompt opens the `<think>` block, only a later closing tag shows that the text so far was reasoning. */
function answerSoFar(whole: ModelReply, next: ModelReply): string {
  return next.thinkBlock === "begun earlier" && !whole.thinkBlock && !whole.reasoning ? "" : whole.text;
}

function thinkingOf(whole: ModelReply, next: ModelReply): Pick<ModelReply, "reasoning" | "thinkBlock"> {
  const isOpen = next.thinkBlock === "unfinished" && !whole.text && whole.toolCalls.length === 0;
  return {
    reasoning: (whole.reasoning ?? "") + (next.reasoning ?? ""),
    thinkBlock: isOpen ? "unfinished" : (whole.thinkBlock ?? next.thinkBlock) && "whole",
  };
}

function extendText(handle: AgentHandle, soFar: string, next: ModelReply): ModelReply {
  const [call, ...others] = next.toolCalls;
  const finishesInCall = call && others.length === 0 && handle.isReplyTool(call.name);
  if (finishesInCall) return { ...next, text: join(soFar, contentOf(call)), toolCalls: [] };
  return { ...next, text: join(soFar, next.text) };
}

function extendCall(handle: AgentHandle, whole: ModelReply, cut: ToolCall, next: ModelReply): ModelReply {
  const earlier = whole.toolCalls.slice(0, -1);
  const withCalls = (...calls: ToolCall[]): ModelReply => ({
    ...whole,
    toolCalls: [...earlier, ...calls],
    stop: next.stop,
  });
  const [again] = next.toolCalls;
  const joined = join(cut.input, next.text);
  if (!again && isJson(joined)) return withCalls({ ...cut, input: joined });

  if (handle.isReplyTool(cut.name) && (!again || handle.isReplyTool(again.name))) {
    // A model that is asked for the rest of a message may send it as prose, or in a second call.
    if (!again && next.stop === "length" && (contentOf(cut) === "" || isUnfinishedJson(joined)))
      return withCalls({ ...cut, input: joined });
    const input = JSON.stringify({ content: join(contentOf(cut), again ? contentOf(again) : next.text) });
    return withCalls({ ...cut, input: next.stop === "length" ? input.slice(0, -2) : input });
  }
  if (!again) return withCalls({ ...cut, input: joined });
  // It made the call anew. If it made the earlier ones anew too, they must not run twice.
  const isRepeated = (call: ToolCall): boolean =>
    next.toolCalls.some(({ name, input }) => name === call.name && input === call.input);
  return {
    ...next,
    text: whole.text + next.text,
    toolCalls: [...earlier.filter((call) => !isRepeated(call)), ...next.toolCalls],
  };
}

function join(first: string, second: string): string {
  const hasRestarted =
    first.length > 0 && second.startsWith(first.slice(0, RESTART_LENGTH)) && second.length >= first.length;
  return hasRestarted ? second : first + second;
}

function contentOf({ input }: ToolCall): string {
  try {
    // The parser trims its input, which would eat a space at the cut.
    const { content } = isJson(`${input}"}`) ? JSON.parse(`${input}"}`) : parsePartialJson(input);
    return typeof content === "string" ? content : "";
  } catch {
    return "";
  }
}

/** Whether text is JSON that stops in, or just after, the last string of an object. */
function isUnfinishedJson(text: string): boolean {
  return [`${text}"}`, `${text}}`, `${text.replace(/\\(u[\da-f]{0,3})?$/i, "")}"}`].some(isJson);
}

function isJson(text: string): boolean {
  return jsonOrNothing(text) !== undefined;
}
