import { Mailbox } from "@are-sim/agents";
import type { Agent, AgentHandle, Notification } from "@are-sim/core";
import type { PlayEntry, PlayMove, ToolDescription } from "../api.ts";

export type Move = Exclude<PlayMove, { move: "abandon" }>;

/** The agent whose moves a person makes. It keeps the default agent's rules, so their verdicts mean the same. */
export class Player {
  readonly log: PlayEntry[] = [];
  readonly moves = new Mailbox<Move>();
  tools: readonly ToolDescription[] = [];
  now = 0;
  readonly #onReady: () => void;

  /** `onReady` is called each time that it waits for a move. */
  constructor(onReady: () => void) {
    this.#onReady = onReady;
  }

  readonly agent: Agent = async (handle) => {
    this.tools = handle.tools;
    try {
      do {
        this.#hear(handle.takeNotifications());
        this.now = handle.now;
        this.#onReady();
      } while (await this.#make(handle, await this.moves.take(handle.signal)));
    } finally {
      this.now = handle.now;
    }
  };

  /** Returns whether the episode goes on. */
  async #make(handle: AgentHandle, move: Move): Promise<boolean> {
    if (move.move === "finish") return false;
    if (move.move === "wait") {
      const time = handle.now;
      const news = await handle.wait(move.seconds);
      this.log.push({ kind: "wait", time, seconds: handle.now - time });
      this.#hear(news);
      return true;
    }

    await handle.step(async () => {});
    this.#hear(handle.takeNotifications());
    const time = handle.now;
    if (move.move === "call") {
      const { tool, args } = move;
      const outcome = await handle.call(tool, args);
      this.log.push({ kind: "call", time, tool, args, ...outcome });
      if (outcome.error !== undefined || !handle.isReplyTool(tool)) return true;
    } else {
      await handle.reply(move.text);
      this.log.push({ kind: "reply", time, text: move.text });
    }
    const news = await handle.wait();
    this.#hear(news);
    return news.length > 0;
  }

  #hear(news: readonly Notification[]): void {
    for (const notification of news) this.log.push({ kind: "notification", time: notification.time, notification });
  }
}
