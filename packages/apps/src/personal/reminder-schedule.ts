import TinyQueue from "tinyqueue";
import { lookUp } from "./common.ts";
import { parseDateTime } from "./date-time.ts";

interface Timed {
  due_datetime: string;
  time_notified: number | null;
}

interface Pending<Reminder> {
  id: string;
  reminder: Reminder;
  due: number;
  place: number;
}

export function dueTime({ due_datetime }: Timed): number {
  return parseDateTime(due_datetime);
}

/** The reminders that have yet to ring. One that is deleted is passed over when its turn comes. */
export class Schedule<Reminder extends Timed> {
  readonly #reminders: Record<string, Reminder>;
  readonly #queue = new TinyQueue<Pending<Reminder>>([], (a, b) => a.due - b.due);
  #places = 0;

  constructor(reminders: Record<string, Reminder>) {
    this.#reminders = reminders;
    for (const [id, reminder] of Object.entries(reminders)) if (reminder.time_notified === null) this.add(id, reminder);
  }

  add(id: string, reminder: Reminder): void {
    this.#queue.push({ id, reminder, due: dueTime(reminder), place: this.#places++ });
  }

  get next(): number | undefined {
    for (let first = this.#queue.peek(); first; first = this.#queue.peek()) {
      if (lookUp(this.#reminders, first.id) === first.reminder) return first.due;
      this.#queue.pop();
    }
    return undefined;
  }

  /** In the order in which they were added. */
  takeDue(now: number): Reminder[] {
    const due: Pending<Reminder>[] = [];
    while ((this.next ?? Number.POSITIVE_INFINITY) <= now) due.push(this.#queue.pop() as Pending<Reminder>);
    return due.sort((a, b) => a.place - b.place).map(({ reminder }) => reminder);
  }
}
