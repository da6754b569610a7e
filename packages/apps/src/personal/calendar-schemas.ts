import * as z from "zod";
import { count, mapValues, offset, optionalText, optionalTexts, orNull } from "./common.ts";
import { dateTime, formatWithWeekday, timestamp } from "./date-time.ts";

/** An entry in a calendar. */
export interface CalendarEvent {
  event_id: string;
  title: string;
  /** Seconds since 1970. */
  start_datetime: number;
  end_datetime: number;
  tag: string | null;
  description: string | null;
  location: string | null;
  attendees: string[];
  start_strftime: string;
  end_strftime: string;
}

/** What a calendar loads and saves. */
export interface CalendarState {
  events: Record<string, CalendarEvent>;
}

export const BACKWARDS = "the start is after the end";
const title = z.string().default("Event");
const details = { tag: optionalText, description: optionalText, location: optionalText };

const storedEvent = z
  .object({
    event_id: optionalText,
    title,
    start_datetime: timestamp,
    end_datetime: timestamp,
    ...details,
    attendees: optionalTexts.transform((names) => names ?? []),
  })
  .refine((event) => event.start_datetime <= event.end_datetime, BACKWARDS);

export const calendarState = z.object({
  events: z
    .record(z.string(), storedEvent)
    .default({})
    .transform((events) => mapValues(events, (event, id) => withDates({ ...event, event_id: event.event_id || id }))),
});

export const idInput = z.strictObject({ event_id: z.string() });
export const addInput = z.strictObject({
  title,
  start_datetime: orNull(dateTime),
  end_datetime: orNull(dateTime),
  ...details,
  attendees: optionalTexts.describe("Full names."),
});
export const rangeInput = z.strictObject({
  start_datetime: dateTime,
  end_datetime: dateTime,
  offset,
  limit: count.default(10),
});
export const tagInput = z.strictObject({ tag: z.string().min(1) });
export const inviteInput = addInput.extend({ who_add: z.string() });
export const cancelInput = idInput.extend({ who_delete: z.string() });
export const editInput = addInput.extend({ ...idInput.shape, title: optionalText });

export function withDates(event: Omit<CalendarEvent, "start_strftime" | "end_strftime">): CalendarEvent {
  const { start_datetime: start, end_datetime: end } = event;
  if (start > end) throw new Error(BACKWARDS);
  return { ...event, start_strftime: formatWithWeekday(start), end_strftime: formatWithWeekday(end) };
}
