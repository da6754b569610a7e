import { Mailbox } from "@are-sim/agents";
import type { Agent, AgentHandle, Notification } from "@are-sim/core";
import type { GuestLine } from "@are-sim/runner";
import type { PlayEntry, PlayMove, PlayState } from "../api.ts";

export type Sight = Pick<PlayState, "tools" | "now" | "log">;

/** What a person is shown, whenever the world waits for their move and once more at the end. */
export interface PersonsNews extends Sight {
  isWaiting: boolean;
}

type Move = Exclude<PlayMove, { move: "abandon" }>;

/** The agent whose moves a person makes, over a line to the viewer. */
export function personAgent(line: GuestLine): Agent {
  return (handle) => new Person(line).play(handle);
}

/** It keeps the default agent's rules, so their verdicts mean the same. */
class Person {
  readonly #log: PlayEntry[] = [];
  readonly #moves = new Mailbox<Move>();
  readonly #line: GuestLine;

  constructor(line: GuestLine) {
    this.#line = line.on("toGuest", (move) => this.#moves.put(move as Move));
  }

  async play(handle: AgentHandle): Promise<void> {
    const { tools } = handle;
    const show = (isWaiting: boolean): unknown =>
      this.#line.emit("fromGuest", { tools, now: handle.now, log: this.#log, isWaiting } satisfies PersonsNews);
    try {
      do {
        this.#hear(handle.takeNotifications());
        show(true);
      } while (await this.#make(handle, await this.#moves.take(handle.signal)));
    } finally {
      show(false);
    }
  }

  /** Returns whether the episode goes on. */
  async #make(handle: AgentHandle, move: Move): Promise<boolean> {
    if (move.move === "finish") return false;
    if (move.move === "wait") {
      const time = handle.now;
      const news = await handle.wait(move.seconds);
      this.#log.push({ kind: "wait", time, seconds: handle.now - time });
      this.#hear(news);
      return true;
    }

    await handle.step(async () => {});
    this.#hear(handle.takeNotifications());
    const time = handle.now;
    if (move.move === "call") {
      const { tool, args } = move;
      const outcome = await handle.call(tool, args);
      this.#log.push({ kind: "call", time, tool, args, ...outcome });
      if (outcome.error !== undefined || !handle.isReplyTool(tool)) return true;
    } else {
      await handle.reply(move.text);
      this.#log.push({ kind: "reply", time, text: move.text });
    }
    const news = await handle.wait();
    this.#hear(news);
    return news.length > 0;
  }

  #hear(news: readonly Notification[]): void {
    for (const notification of news) this.#log.push({ kind: "notification", time: notification.time, notification });
  }
}
