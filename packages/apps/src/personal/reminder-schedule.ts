import TinyQueue from "tinyqueue";
import { lookUp } from "./common.ts";
import { parseDateTime } from "./date-time.ts";
import type { Reminder, ReminderState } from "./reminders.ts";

interface Pending {
  id: string;
  reminder: Reminder;
  due: number;
  place: number;
}

export function dueTime({ due_datetime }: Reminder): number {
  return parseDateTime(due_datetime);
}

export function scheduleOf({ reminders }: ReminderState): Schedule {
  return new Schedule(reminders);
}

/** The reminders that have yet to ring. One that is deleted is passed over when its turn comes. */
export class Schedule {
  readonly #reminders: ReminderState["reminders"];
  readonly #queue = new TinyQueue<Pending>([], (a, b) => a.due - b.due);
  #places = 0;

  constructor(reminders: ReminderState["reminders"]) {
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
    const due: Pending[] = [];
    while ((this.next ?? Number.POSITIVE_INFINITY) <= now) due.push(this.#queue.pop() as Pending);
    return due.sort((a, b) => a.place - b.place).map(({ reminder }) => reminder);
  }
}
