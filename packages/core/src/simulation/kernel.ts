import { setImmediate } from "node:timers/promises";
import TinyQueue from "tinyqueue";

const STEPS_BETWEEN_BREATHS = 256;

/** What comes first at one instant. */
export const PRIORITY = { event: 0, timer: 1, deadline: 2 } as const;
export type Priority = (typeof PRIORITY)[keyof typeof PRIORITY];

/** Something to do at a virtual time. */
export interface Entry {
  readonly due: number;
  readonly priority: Priority;
  readonly isCancelled?: boolean;
  /** Orders it against an entry of the same instant and priority. */
  compareTo(other: this): number;
  run(): void;
}

/** A virtual clock, and the queue of what is due. */
export class Kernel {
  readonly #queue = new TinyQueue<Entry>([], (a, b) => a.due - b.due || a.priority - b.priority || a.compareTo(b));
  readonly #held: Promise<unknown>[] = [];
  #now = 0;
  #endTime = Number.POSITIVE_INFINITY;
  #steps = 0;

  /** Once `isOver` says so, nothing more runs. */
  constructor(readonly isOver: () => boolean) {}

  get now(): number {
    return this.#now;
  }

  get endTime(): number {
    return this.#endTime;
  }

  /** Before the first step, sets where the clock starts and how far it may go. */
  setSpan(startTime: number, endTime: number): void {
    this.#now = startTime;
    this.#endTime = endTime;
  }

  schedule(entry: Entry): void {
    this.#queue.push(entry);
  }

  /** For an entry that goes on in real time: the next step waits for `work`, and fails if that does. */
  hold(work: Promise<unknown>): void {
    this.#held.push(work);
  }

  peek(): Entry | undefined {
    while (this.#queue.peek()?.isCancelled) this.#queue.pop();
    return this.#queue.peek();
  }

  /** Moves the clock to the entry that `peek` gave, and runs it. */
  step(): void {
    const entry = this.#queue.pop() as Entry;
    this.#now = entry.due;
    entry.run();
  }

  /**
   * Runs all that is due by `until`, and moves the clock there. With no finite limit, the clock stays at the last
   * entry. Once `isEnough` holds, it finishes that instant and stops.
   */
  async run(until: number, isEnough?: () => boolean): Promise<void> {
    let limit = Math.min(until, this.#endTime);
    while (!this.isOver()) {
      if (isEnough?.()) limit = this.#now;
      const next = this.peek();
      // A deadline at the limit waits, since what the caller does at that instant is still in time.
      if (!next || next.due > limit || (next.due === limit && next.priority === PRIORITY.deadline)) {
        if (next || Number.isFinite(until)) this.#now = Math.max(this.#now, limit);
        return;
      }
      this.step();
      while (this.#held.length > 0) await this.#held.shift();
      // The time limit and Ctrl-C are heard only when the event loop turns.
      if (++this.#steps % STEPS_BETWEEN_BREATHS === 0) await setImmediate();
    }
  }
}
