import {
  type Agent,
  type AgentHandle,
  AgentStopped,
  type Message,
  messageOf,
  type ToolCall,
  type ToolResult,
} from "@are-sim/core";
import { isRead, notificationsText, outcomeText, REPLY_BEFORE_READING, systemPromptWith } from "../agent-text.ts";
import { generateWhole, unfinishedMessage } from "./continuation.ts";
import { nativeProtocol, type Protocol } from "./protocol.ts";
import { reactProtocol } from "./react-protocol.ts";

/** A tool loop on the episode's model, with the provider's own tool calling. */
export const defaultAgent: Agent = (handle) =>
  converse(handle, nativeProtocol(systemPromptWith(handle.instructions), handle.tools));

/** The same loop with tool calls written as text, for models that have no tool calling. */
export const reactAgent: Agent = (handle) =>
  converse(handle, reactProtocol(systemPromptWith(handle.instructions), handle.tools));

async function converse(handle: AgentHandle, protocol: Protocol): Promise<void> {
  const history: Message[] = [];
  for (let news = await handle.wait(); news.length > 0; news = await handle.wait()) {
    history.push({ role: "user", text: notificationsText(news) });
    while (await takeStep(handle, protocol, history)) {
      const meanwhile = handle.takeNotifications();
      if (meanwhile.length > 0) history.push({ role: "user", text: notificationsText(meanwhile) });
    }
  }
}

/** Returns whether the turn goes on. */
async function takeStep(handle: AgentHandle, protocol: Protocol, history: Message[]): Promise<boolean> {
  const reply = await generateWhole(handle, protocol, history);
  if (reply.stop !== "end") {
    const message = unfinishedMessage(handle, protocol, reply);
    if (message.trim()) await handle.reply(message);
    throw new AgentStopped(reply.stop === "refusal" ? "refused" : "ran out of output");
  }

  const calls = protocol.callsIn(reply);
  const results: ToolResult[] = [];
  for (const call of calls) {
    const { id, name } = call;
    const isBlind =
      handle.isReplyTool(name) && results.some((earlier) => !earlier.isError && isRead(handle, earlier.name));
    results.push(isBlind ? { id, name, text: REPLY_BEFORE_READING, isError: true } : await runCall(handle, call));
  }
  history.push(...protocol.exchange(reply, results));
  if (calls.length > 0) return !results.some(({ name, isError }) => !isError && handle.isReplyTool(name));

  const answer = protocol.answerIn(reply);
  if (answer.trim()) await handle.reply(answer);
  return false;
}

async function runCall(handle: AgentHandle, { id, name, input }: ToolCall): Promise<ToolResult> {
  let args: unknown;
  try {
    args = JSON.parse(input.trim() || "{}");
  } catch (error) {
    return { id, name, text: `The call did not run, since it is not valid JSON: ${messageOf(error)}`, isError: true };
  }
  const outcome = await handle.call(name, args, { callId: id });
  return { id, name, text: outcomeText(outcome), isError: outcome.error !== undefined };
}
