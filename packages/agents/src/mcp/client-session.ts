import type { AgentHandle, Notification, ToolDescription } from "@are-sim/core";
import type { Server } from "@modelcontextprotocol/server";
import { notificationsText } from "../agent-text.ts";
import { Mailbox } from "../mailbox.ts";
import { createWorldServer, type IncomingCall, serveCall, textResult } from "./world-server.ts";

type Done = { kind: "done" };

const WAIT: ToolDescription = {
  name: "Episode__wait",
  description:
    "Get the user's request, or wait for their next message or the next notification. Call it first, and after each message that you send.",
  operation: "read",
  inputSchema: { type: "object", properties: {} },
};
const FINISH: ToolDescription = {
  name: "Episode__finish",
  description: "Say that you are done. No tool works after this.",
  operation: "write",
  inputSchema: { type: "object", properties: {} },
};
const GUIDE =
  `You work for one user, through these tools. Call ${WAIT.name} to get the request, do the whole task, and send the user ` +
  `your answer. Then call ${WAIT.name} again, and ${FINISH.name} once it says that nothing more will happen.`;

/** Lets an MCP client that are-sim knows nothing about act as the agent. Each call is one step. */
export class ClientSession {
  hasCalled = false;
  hasReplied = false;
  readonly #handle: AgentHandle;
  readonly #mailbox = new Mailbox<IncomingCall | Done>();
  readonly #unanswered = new Set<IncomingCall>();
  #unread: Notification[];
  #isOver = false;

  /** `unread` is what the client has yet to be told. */
  constructor(handle: AgentHandle, unread: Notification[]) {
    this.#handle = handle;
    this.#unread = unread;
  }

  readonly createServer = (): Server =>
    createWorldServer({
      tools: [...this.#handle.tools, WAIT, FINISH],
      instructions: [GUIDE, this.#handle.instructions, notificationsText(this.#unread).replace(/^(?=.)/s, "So far: ")]
        .filter(Boolean)
        .join("\n\n"),
      onCall: (call) => {
        this.hasCalled = true;
        this.#unanswered.add(call);
        if (this.#isOver) this.#turnAway();
        else this.#mailbox.put(call);
      },
    });

  /** The client has gone. Calls that it has already made are still served. */
  readonly end = (): void => this.#mailbox.put({ kind: "done" });

  /** Serves calls until the client is done. */
  async serve(): Promise<void> {
    const handle = this.#handle;
    const takeNews = (): Notification[] => [...this.#unread.splice(0), ...handle.takeNotifications()];
    try {
      for (;;) {
        const call = await this.#nextCall();
        if (call.kind === "done") return;
        if (call.name === FINISH.name) return call.answer(textResult("The episode is over."));
        if (call.name === WAIT.name) {
          const news = this.#unread.length > 0 ? takeNews() : await handle.wait();
          call.answer(
            textResult(notificationsText(news) || `Nothing more will happen. Call ${FINISH.name} when you are done.`),
          );
        } else if (
          await serveCall(handle, call, { afterReply: `Sent. Call ${WAIT.name} to learn what comes next.`, takeNews })
        ) {
          this.hasReplied = true;
        }
        this.#unanswered.delete(call);
      }
    } finally {
      this.#isOver = true;
      this.#turnAway();
    }
  }

  /** A client that has used its last step may still take its leave. */
  async #nextCall(): Promise<IncomingCall | Done> {
    const { signal, remaining, step } = this.#handle;
    if (remaining.steps === 0) {
      const next = await this.#mailbox.peek(signal);
      if (next.kind === "done" || next.name === FINISH.name) return next;
    }
    return step(() => this.#mailbox.take(signal));
  }

  #turnAway(): void {
    for (const call of this.#unanswered)
      call.answer(textResult("The episode is over, so the call had no further effect.", true));
    this.#unanswered.clear();
  }
}
