import TinyQueue from "tinyqueue";
import type { PlannedEvent } from "./flow-event.ts";

export type TieOrder = (a: PlannedEvent, b: PlannedEvent) => number;

/** A wake-up call that is no event: a condition's next test, or a deadline. */
export class Timer {
  cancelled = false;

  constructor(
    readonly due: number,
    readonly order: number,
    readonly isDeadline: boolean,
    readonly fire: () => void,
  ) {}
}

export type Entry = PlannedEvent | Timer;

/** What is due, earliest first. At one instant, events come before tests, and tests before deadlines. */
export class Agenda {
  readonly #compare: (a: Entry, b: Entry) => number;
  readonly #added: TinyQueue<Entry>;
  /** Events with no parent are all known at the start, and one sort is much faster than a heap that holds them. */
  readonly #roots: PlannedEvent[];
  #nextRoot = 0;

  constructor(roots: PlannedEvent[], breakTie?: TieOrder) {
    this.#compare = (a, b) => {
      if (a.due !== b.due) return a.due - b.due;
      if (a instanceof Timer || b instanceof Timer) return rank(a) - rank(b) || a.order - b.order;
      return breakTie?.(a, b) || a.order - b.order;
    };
    this.#roots = roots.sort(breakTie ? this.#compare : (a, b) => a.due - b.due);
    this.#added = new TinyQueue([], this.#compare);
  }

  add(entry: Entry): void {
    this.#added.push(entry);
  }

  peek(): Entry | undefined {
    let added = this.#added.peek();
    while (added instanceof Timer && added.cancelled) {
      this.#added.pop();
      added = this.#added.peek();
    }
    const root = this.#roots[this.#nextRoot];
    if (!root || !added) return root ?? added;
    return this.#compare(root, added) < 0 ? root : added;
  }

  /** Removes the entry that `peek` gave. */
  remove(entry: Entry): void {
    if (entry === this.#roots[this.#nextRoot]) this.#nextRoot++;
    else this.#added.pop();
  }
}

function rank(entry: Entry): number {
  return entry instanceof Timer ? 1 + Number(entry.isDeadline) : 0;
}
