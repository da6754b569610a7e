import { type Agent, type AgentHandle, type CallOutcome, toJson } from "@are-sim/core";
import { notificationsText } from "../agent-text.ts";
import { Mailbox } from "../mailbox.ts";
import type { Launch } from "./launch.ts";
import type { ClaudeOutcome } from "./outcome.ts";
import type { ClaudeEvent } from "./stream-reader.ts";
import { closeTurn, requireFunds } from "./turn.ts";

/** The real Claude Code at work in a folder, with its own tools. The calls that its stream shows become events. */
export function claudeInFolder(launch: Pick<Launch, "installation" | "model" | "maxTurns" | "folder">): Agent {
  return async (handle) => {
    const prompt = notificationsText(await handle.wait());
    await closeTurn(handle, await observePrompt(handle, prompt, launch), launch.installation.billing);
  };
}

/** Gives a new Claude Code one prompt, and logs its calls of its own tools. */
export async function observePrompt(handle: AgentHandle, prompt: string, launch: Launch): Promise<ClaudeOutcome> {
  const { ClaudeSession } = await import("./session.ts");
  const events = new Mailbox<ClaudeEvent>();
  const session = await ClaudeSession.start({
    ...launch,
    maxCostUsd: requireFunds(handle.remaining.costUsd),
    signal: handle.signal,
    onEvent: events.put,
    onWarning: handle.warn,
    onUsage: handle.spend,
  });
  try {
    session.send(prompt);
    session.endInput();
    return await follow(handle, events);
  } finally {
    await session.close();
  }
}

/** A subagent in the background gives one prompt several results, so this reads to the end and takes the last. */
async function follow(handle: AgentHandle, events: Mailbox<ClaudeEvent>): Promise<ClaudeOutcome> {
  const calls = new Map<string, { tool: string; args: unknown; outcome?: CallOutcome }>();
  /** In the order in which the model made them, whichever finished first. */
  const logCalls = async (isLast: boolean): Promise<void> => {
    for (const [id, { outcome, ...call }] of calls) {
      if (!outcome && !isLast) return;
      calls.delete(id);
      await handle.observe({
        app: "ClaudeCode",
        ...call,
        ...(outcome ?? { error: "it had no result when the run ended" }),
      });
    }
  };

  let last: ClaudeOutcome | undefined;
  for (;;) {
    const event = await events.take(handle.signal);
    if (event.kind === "started") handle.record("claude_code_start", event.env);
    else if (event.kind === "text") handle.record("claude_code_text", event.text);
    else if (event.kind === "request") await handle.step(async () => {});
    else if (event.kind === "toolUse") calls.set(event.id, { tool: event.name, args: event.input });
    else if (event.kind === "toolResult") {
      const call = calls.get(event.id);
      const { isError, content } = event;
      if (call)
        call.outcome = isError
          ? { error: typeof content === "string" ? content : JSON.stringify(content) }
          : { result: toJson(content) };
      await logCalls(false);
    } else if (event.isExit || event.outcome.ending !== "completed") {
      await logCalls(true);
      return event.isExit && last ? last : event.outcome;
    } else last = event.outcome;
  }
}
