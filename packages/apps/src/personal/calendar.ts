import { tool } from "@are-sim/core";
import * as z from "zod";
import { StatefulApp } from "../stateful-app.ts";
import {
  count,
  mapValues,
  mentions,
  offset,
  optionalText,
  optionalTexts,
  orNull,
  pageOf,
  queryInput,
  requireEntry,
} from "./common.ts";
import { DAY, dateTime, formatWithWeekday, HOUR, parseDateTime, timestamp } from "./date-time.ts";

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

export interface CalendarPage {
  events: CalendarEvent[];
  range: [number, number];
  total: number;
}

const BACKWARDS = "the start is after the end";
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

const calendarState = z.object({
  events: z
    .record(z.string(), storedEvent)
    .default({})
    .transform((events) => mapValues(events, (event, id) => withDates({ ...event, event_id: event.event_id || id }))),
});

const idInput = z.strictObject({ event_id: z.string() });
const addInput = z.strictObject({
  title,
  start_datetime: orNull(dateTime),
  end_datetime: orNull(dateTime),
  ...details,
  attendees: optionalTexts.describe("Full names."),
});
const rangeInput = z.strictObject({
  start_datetime: dateTime,
  end_datetime: dateTime,
  offset,
  limit: count.default(10),
});
const tagInput = z.strictObject({ tag: z.string().min(1) });
const inviteInput = addInput.extend({ who_add: z.string() });
const cancelInput = idInput.extend({ who_delete: z.string() });
const editInput = addInput.extend({ ...idInput.shape, title: optionalText });

/** The user's calendar. */
export class CalendarApp extends StatefulApp<CalendarState> {
  constructor(name?: string) {
    super(calendarState, name);
  }

  @tool({
    description: "Add an event. By default it starts now, and ends an hour from now. Returns its id.",
    operation: "write",
    input: addInput,
  })
  addCalendarEvent(args: z.input<typeof addInput>): string {
    const { start_datetime: start, end_datetime: end, attendees, ...fields } = addInput.parse(args);
    const now = Math.floor(this.world.now);
    const event = withDates({
      event_id: this.world.newId(),
      ...fields,
      start_datetime: start === null ? now : parseDateTime(start),
      end_datetime: end === null ? now + HOUR : parseDateTime(end),
      attendees: attendees ?? [],
    });
    this.state.events[event.event_id] = event;
    return event.event_id;
  }

  @tool({ description: "One event, by its id.", operation: "read", input: idInput })
  getCalendarEvent(args: z.input<typeof idInput>): CalendarEvent {
    return structuredClone(requireEntry(this.state.events, args.event_id, "event"));
  }

  @tool({ description: "Delete an event.", operation: "write", input: idInput })
  deleteCalendarEvent(args: z.input<typeof idInput>): string {
    this.getCalendarEvent(args);
    delete this.state.events[args.event_id];
    return `Deleted the event ${args.event_id}.`;
  }

  @tool({
    description: "The events that overlap a span of time, in the order they were added, a page at a time.",
    operation: "read",
    input: rangeInput,
  })
  getCalendarEventsFromTo(args: z.input<typeof rangeInput>): CalendarPage {
    const { start_datetime, end_datetime, offset, limit } = rangeInput.parse(args);
    return this.#between(parseDateTime(start_datetime), parseDateTime(end_datetime), offset, limit);
  }

  @tool({ description: "Today's first 10 events. For more, use get_calendar_events_from_to.", operation: "read" })
  readTodayCalendarEvents(): CalendarPage {
    const midnight = Math.floor(this.world.now / DAY) * DAY;
    return this.#between(midnight, midnight + DAY, 0, 10);
  }

  @tool({ description: "Every tag that an event has.", operation: "read" })
  getAllTags(): string[] {
    return [...new Set(Object.values(this.state.events).flatMap(({ tag }) => tag || []))];
  }

  @tool({ description: "The events with exactly this tag.", operation: "read", input: tagInput })
  getCalendarEventsByTag(args: z.input<typeof tagInput>): CalendarEvent[] {
    return structuredClone(Object.values(this.state.events).filter(({ tag }) => tag === args.tag));
  }

  @tool({
    description: "Find events whose title, description, location or attendees hold the query, in any case.",
    operation: "read",
    input: queryInput,
  })
  searchEvents(args: z.input<typeof queryInput>): CalendarEvent[] {
    const found = Object.values(this.state.events).filter(({ title, description, location, attendees }) =>
      mentions(args.query, [title, description, location, ...attendees]),
    );
    return structuredClone(found);
  }

  @tool({
    description: "Someone else puts an event in the user's calendar.",
    operation: "write",
    hidden: true,
    input: inviteInput,
  })
  addCalendarEventByAttendee(args: z.input<typeof inviteInput>): string {
    const { who_add, title, description, attendees, ...fields } = inviteInput.parse(args);
    // Scenario files search and judge by this prefix, so it is part of the state's format.
    const origin = `Event created by ${who_add}`;
    const id = this.addCalendarEvent({
      ...fields,
      title: `${origin}: ${title}`,
      description: description ? `${origin}: ${description}` : origin,
      attendees: attendees?.includes(who_add) ? attendees : [...(attendees ?? []), who_add],
    });
    this.announce("medium", `${who_add} has added an event`);
    return id;
  }

  @tool({ description: "An attendee deletes an event.", operation: "write", hidden: true, input: cancelInput })
  deleteCalendarEventByAttendee(args: z.input<typeof cancelInput>): string {
    const { event_id, who_delete } = args;
    if (!this.getCalendarEvent({ event_id }).attendees.includes(who_delete)) {
      throw new Error(`${who_delete} does not attend the event "${event_id}"`);
    }
    this.announce("medium", `${who_delete} has deleted an event`);
    return this.deleteCalendarEvent({ event_id });
  }

  #between(start: number, end: number, skipped: number, limit: number): CalendarPage {
    if (start > end) throw new Error(BACKWARDS);
    const found = Object.values(this.state.events).filter(
      (event) => event.start_datetime < end && event.end_datetime > start,
    );
    const { items, range, total } = pageOf(found, skipped, limit);
    return { events: structuredClone(items), range, total };
  }
}

/** `CalendarApp`, under another name that ARE's files use. */
export class Calendar extends CalendarApp {}

/** A calendar whose events can be edited. */
export class CalendarV2 extends CalendarApp {
  @tool({
    description: "Change an event. What is left out or empty stays as it is.",
    operation: "write",
    input: editInput,
  })
  editCalendarEvent(args: z.input<typeof editInput>): string {
    const { event_id, start_datetime: start, end_datetime: end, ...fields } = editInput.parse(args);
    const old = this.getCalendarEvent({ event_id });
    this.state.events[event_id] = withDates({
      ...old,
      ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value?.length)),
      start_datetime: start ? parseDateTime(start) : old.start_datetime,
      end_datetime: end ? parseDateTime(end) : old.end_datetime,
    });
    return `Changed the event ${event_id}.`;
  }
}

function withDates(event: Omit<CalendarEvent, "start_strftime" | "end_strftime">): CalendarEvent {
  const { start_datetime: start, end_datetime: end } = event;
  if (start > end) throw new Error(BACKWARDS);
  return { ...event, start_strftime: formatWithWeekday(start), end_strftime: formatWithWeekday(end) };
}
