import { SetupError, type TraceEvent } from "@are-sim/core";
import { decodeArguments } from "./arguments.ts";
import { withoutGates } from "./gates.ts";
import type { AreEvent, AreFile, PlannedCall } from "./schema.ts";

/** For a file with no `start_time`. ARE would take the wall clock, and no two runs would be alike. */
const DEFAULT_START_TIME = 1_728_975_600;

export function startTimeOf({ metadata }: AreFile): number {
  return metadata.definition.start_time ?? DEFAULT_START_TIME;
}

function endsTurn({ type, tool }: Pick<TraceEvent, "type" | "tool">): boolean {
  return type === "AGENT" && tool === "send_message_to_user";
}

/** A file's `events`, each after its parents, with their times and turns in the oracle's run. */
export function plannedCallsOf(file: AreFile): PlannedCall[] {
  const start = startTimeOf(file);
  const calls = new Map<string, PlannedCall>();
  for (const event of parentsFirst(withoutGates(file.events))) {
    const { event_id: id, event_time, event_relative_time } = event;
    const parents = [...new Set(event.dependencies)];
    let ready = start;
    let turn = 0;
    for (const parent of parents.map((parentId) => calls.get(parentId) as PlannedCall)) {
      ready = Math.max(ready, parent.time);
      turn = Math.max(turn, parent.turn + Number(endsTurn(parent)));
    }
    const isAbsolute = event_relative_time == null && event_time != null;
    const delay = isAbsolute ? Math.max(0, event_time - ready) : (event_relative_time ?? 0);
    const comparator = event.event_time_comparator ?? undefined;
    calls.set(id, { ...callOf(event), parents, delay, time: ready + delay, isAbsolute, comparator, turn });
  }
  return [...calls.values()];
}

/** The tool calls of a stored trace, oldest first. Results are the text that ARE stored. */
export function recordedCallsOf(file: AreFile): TraceEvent[] {
  return file.completed_events
    .filter(({ event_type }) => isCall(event_type))
    .map((event): TraceEvent => {
      const { exception, return_value: result = null } = event.metadata ?? {};
      const outcome = exception == null ? { result } : { error: exception };
      return { kind: "event", ...callOf(event), time: event.event_time, ...outcome };
    })
    .sort((a, b) => a.time - b.time);
}

function isCall(type: string): type is PlannedCall["type"] {
  return type === "USER" || type === "ENV" || type === "AGENT";
}

function callOf(event: AreEvent): Pick<PlannedCall, "id" | "type" | "app" | "tool" | "args"> {
  const { event_id: id, event_type: type, action } = event;
  if (!isCall(type)) throw new SetupError(`event "${id}" has the type ${type}; a file can hold USER, ENV and AGENT`);
  if (!action?.app || !action.function) throw new SetupError(`event "${id}" names no app and function to call`);
  return { id, type, app: action.app, tool: action.function, args: decodeArguments(event) };
}

function parentsFirst(events: readonly AreEvent[]): AreEvent[] {
  const children = new Map<string, AreEvent[]>();
  for (const { event_id: id } of events) {
    if (children.has(id)) throw new SetupError(`two events have the id "${id}"`);
    children.set(id, []);
  }
  for (const event of events) {
    for (const parent of event.dependencies) {
      if (!children.get(parent)?.push(event))
        throw new SetupError(`event "${event.event_id}" depends on "${parent}", which is not in the file`);
    }
  }
  const unmet = new Map(events.map((event) => [event, event.dependencies.length]));
  const sorted = events.filter((event) => unmet.get(event) === 0);
  for (const { event_id: id } of sorted) {
    for (const child of children.get(id) ?? []) {
      unmet.set(child, (unmet.get(child) as number) - 1);
      if (unmet.get(child) === 0) sorted.push(child);
    }
  }
  const stuck = events.find((event) => unmet.get(event) !== 0);
  if (stuck) throw new SetupError(`event "${stuck.event_id}" waits on events that depend on each other in a cycle`);
  return sorted;
}
