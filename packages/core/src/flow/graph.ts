import { isMessageToUser } from "../apps/agent-user-interface.ts";
import { SetupError } from "../errors.ts";
import type { PlannedEvent } from "./flow-event.ts";

/** Links each event to its children. Refuses duplicate ids, parents from elsewhere and cycles. */
export function linkGraph(events: readonly PlannedEvent[]): void {
  let ids: Set<string> | undefined;
  let pointsForward = false;
  for (const event of events) {
    if (event.givenId !== undefined) {
      ids ??= new Set();
      if (ids.size === ids.add(event.givenId).size) throw new SetupError(`two events have the id "${event.id}"`);
    }
    for (const parent of event.parents) {
      if (!parent || events[parent.order] !== parent) {
        throw new SetupError(`${event.title} depends on ${parent?.title ?? parent}, which is no event of this flow`);
      }
      if (parent.action.kind === "forbidden") {
        throw new SetupError(`${event.title} depends on the forbidden action ${parent.title}, which ends the episode`);
      }
      pointsForward ||= parent.order >= event.order;
      if (parent.children) parent.children.push(event);
      else parent.children = [event];
    }
    event.waitingFor = event.parents.length;
  }
  // The order of declaration proves that there is no cycle, unless an event depends on a later one.
  if (pointsForward) parentsFirst(events);
}

/**
 * For an episode with an agent: the oracle's messages to the user, in the order that the agent's replace them.
 * Refuses an event that waits on any other oracle event, since that will never run.
 */
export function findTurnEnds(events: readonly PlannedEvent[]): PlannedEvent[] {
  const turnEnds: PlannedEvent[] = [];
  for (const event of events) {
    if (event.type !== "AGENT") continue;
    if (event.action.kind === "call" && isMessageToUser(event.action.app, event.action.tool.name)) {
      turnEnds.push(event);
      continue;
    }
    const stranded = event.children?.find((child) => child.type !== "AGENT");
    if (stranded) {
      throw new SetupError(
        `${stranded.title} waits on the oracle event ${event.title}, which does not run with an agent; ` +
          "depend on the oracle's message to the user, a milestone or a condition instead",
      );
    }
  }
  if (turnEnds.length < 2) return turnEnds;

  const earliest = new Map<PlannedEvent, number>();
  const depth = new Map<PlannedEvent, number>();
  const highest = (values: Map<PlannedEvent, number>, among: readonly PlannedEvent[]): number =>
    among.reduce((most, event) => Math.max(most, values.get(event) ?? 0), 0);
  const isTurnEnd = new Set(turnEnds);
  for (const event of parentsFirst(events)) {
    earliest.set(event, highest(earliest, event.parents) + event.delay);
    depth.set(event, highest(depth, event.parents) + Number(isTurnEnd.has(event)));
  }
  const compare = (values: Map<PlannedEvent, number>, a: PlannedEvent, b: PlannedEvent): number =>
    (values.get(a) ?? 0) - (values.get(b) ?? 0);
  return turnEnds.sort((a, b) => compare(earliest, a, b) || compare(depth, a, b));
}

function parentsFirst(events: readonly PlannedEvent[]): PlannedEvent[] {
  const unmet = events.map((event) => event.parents.length);
  const sorted = events.filter((event) => event.parents.length === 0);
  for (const event of sorted) {
    for (const child of event.children ?? []) {
      if (--(unmet[child.order] as number) === 0) sorted.push(child);
    }
  }
  if (sorted.length === events.length) return sorted;

  // Each event that is left has a parent that is left, so following them must come round.
  const isLeft = (event: PlannedEvent): boolean => unmet[event.order] !== 0;
  const path = new Set<PlannedEvent>();
  let event = events.find(isLeft) as PlannedEvent;
  for (; !path.has(event); event = event.parents.find(isLeft) as PlannedEvent) path.add(event);
  const walk = [...path];
  const cycle = [...walk.slice(walk.indexOf(event)), event].map(({ id }) => `"${id}"`);
  throw new SetupError(`events depend on each other in a cycle: ${cycle.join(" -> ")}`);
}
