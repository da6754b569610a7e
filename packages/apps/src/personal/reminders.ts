import { type Json, openApp, tool } from "@are-sim/core";
import { formatDateTime } from "@are-sim/core/text";
import * as z from "zod";
import { StatefulApp } from "../stateful-app.ts";
import { mapValues, orNull, requireEntry, text } from "./common.ts";
import { DAY, dateTime, HOUR, parseDateTime } from "./date-time.ts";

const MAX_REPEATS = 100;
const HORIZON_SECONDS = 12 * 7 * DAY;
const UNIT_SECONDS = { second: 1, minute: 60, hour: HOUR, day: DAY, week: 7 * DAY };

const unit = z.enum(["second", "minute", "hour", "day", "week", "month"]);

const addInput = z.strictObject({
  title: z.string(),
  due_datetime: dateTime,
  description: z.string(),
  repetition_unit: orNull(unit),
  repetition_value: z.int().min(1).nullable().default(1).describe("How many units lie between two repeats."),
});
const idInput = z.strictObject({ reminder_id: z.string() });

const reminderRecord = z.object({
  ...addInput.shape,
  reminder_id: text,
  due_datetime: z
    .string()
    .refine(
      (given) => z.iso.datetime().safeParse(`${given.replace(" ", "T")}Z`).success && given.length === 19,
      "expected YYYY-MM-DD HH:MM:SS",
    ),
  description: text,
  time_notified: orNull(z.number()),
});

const reminderState = z.object({
  reminders: z
    .record(z.string(), reminderRecord)
    .default({})
    .transform((all) => mapValues(all, (reminder, reminder_id) => ({ ...reminder, reminder_id }))),
});

/** A note that falls due at a set time. */
export type Reminder = z.output<typeof reminderRecord>;
/** What `ReminderApp` loads and saves. */
export type ReminderState = z.output<typeof reminderState>;

/** Reminders that wake the agent when they fall due, at any verbosity. */
export class ReminderApp extends StatefulApp<ReminderState> {
  #cancelAlarm: (() => void) | undefined;

  constructor(name?: string) {
    super(reminderState, name);
  }

  override loadState(state: Json): this {
    super.loadState(state);
    this.#setAlarm();
    return this;
  }

  override async [openApp](): Promise<void> {
    this.#setAlarm();
  }

  @tool({
    description:
      "Set a reminder; you are notified when it is due. It can repeat, up to 100 times in the next 12 weeks.",
    operation: "write",
    input: addInput,
  })
  addReminder(args: z.input<typeof addInput>): string {
    const fields = addInput.parse(args);
    const { repetition_unit, repetition_value } = fields;
    const first = parseDateTime(fields.due_datetime);
    const id = this.world.newId();
    const add = (reminder_id: string, due: number): void => {
      this.state.reminders[reminder_id] = {
        reminder_id,
        ...fields,
        due_datetime: formatDateTime(due),
        time_notified: null,
      };
    };
    add(id, first);
    for (let repeat = 1; repetition_unit && repeat <= MAX_REPEATS; repeat++) {
      const due = later(first, repeat * (repetition_value ?? 1), repetition_unit);
      if (!(due < this.world.now + HORIZON_SECONDS)) break;
      add(`${id}_rep_${repeat}`, due);
    }
    this.#setAlarm();
    return id;
  }

  @tool({
    description: "Delete a reminder and its repeats. The id of a repeat deletes only that one.",
    operation: "write",
    input: idInput,
  })
  deleteReminder(args: z.input<typeof idInput>): void {
    const { reminders } = this.state;
    const { reminder_id } = requireEntry(reminders, args.reminder_id, "reminder");
    for (const id of Object.keys(reminders)) {
      if (id === reminder_id || id.startsWith(`${reminder_id}_rep_`)) delete reminders[id];
    }
    this.#setAlarm();
  }

  @tool({ description: "Delete every reminder.", operation: "write" })
  deleteAllReminders(): void {
    this.loadState({});
  }

  @tool({ description: "The reminders whose time has come.", operation: "read" })
  getDueReminders(): Reminder[] {
    return this.getAllReminders().filter((reminder) => dueTime(reminder) <= this.world.now);
  }

  @tool({ description: "Every reminder.", operation: "read" })
  getAllReminders(): Reminder[] {
    return structuredClone(Object.values(this.state.reminders));
  }

  /** One alarm, for the next reminder, so that nothing polls. */
  #setAlarm(): void {
    this.#cancelAlarm?.();
    const next = Object.values(this.state.reminders)
      .filter(isPending)
      .reduce((earliest, reminder) => Math.min(earliest, dueTime(reminder)), Number.POSITIVE_INFINITY);
    if (Number.isFinite(next)) this.#cancelAlarm = this.world.setAlarm(next, () => this.#ring());
  }

  #ring(): void {
    for (const reminder of Object.values(this.state.reminders).filter(isPending)) {
      if (dueTime(reminder) > this.world.now) continue;
      reminder.time_notified = this.world.now;
      const { title, due_datetime, description } = reminder;
      this.world.notify(`${this.name}: "${title}" is due (${due_datetime}). ${description}`.trimEnd());
    }
    this.#setAlarm();
  }
}

function isPending({ time_notified }: Reminder): boolean {
  return time_notified === null;
}

function dueTime({ due_datetime }: Reminder): number {
  return parseDateTime(due_datetime);
}

/** In a month that is too short, the last day stands in. */
function later(start: number, amount: number, of: z.output<typeof unit>): number {
  if (of !== "month") return start + amount * UNIT_SECONDS[of];
  const date = new Date(start * 1000);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + amount);
  if (date.getUTCDate() !== day) date.setUTCDate(0);
  return date.getTime() / 1000;
}
