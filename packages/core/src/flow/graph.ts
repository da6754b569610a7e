import { isMessageToUser } from "../apps/agent-user-interface.ts";
import { SetupError } from "../errors.ts";
import type { EventGraph, PlannedEvent } from "./flow-event.ts";
import { parentsFirst } from "./parents-first.ts";

export function refuseCycles({ events, mayHaveCycle }: EventGraph): void {
  if (mayHaveCycle) sortOrRefuse(events);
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
    const stranded = event.children.find((child) => child.type !== "AGENT");
    if (stranded) {
      throw new SetupError(
        `${stranded.title} waits on the oracle event ${event.title}, which does not run with an agent; ` +
          "depend on the oracle's message to the user, a milestone or a condition instead",
        { cause: stranded.origin },
      );
    }
  }
  if (turnEnds.length < 2) return turnEnds;

  // Earliest first; and of two that could come at once, the one with fewer messages before it.
  const earliest = new Float64Array(events.length);
  const depth = new Uint32Array(events.length);
  const at = (values: ArrayLike<number>, event: PlannedEvent): number => values[event.order] as number;
  const isTurnEnd = new Set(turnEnds);
  for (const event of sortOrRefuse(events)) {
    earliest[event.order] = at(earliest, event) + event.delay;
    for (const child of event.children) {
      earliest[child.order] = Math.max(at(earliest, child), at(earliest, event));
      depth[child.order] = Math.max(at(depth, child), at(depth, event) + Number(isTurnEnd.has(event)));
    }
  }
  return turnEnds.sort((a, b) => at(earliest, a) - at(earliest, b) || at(depth, a) - at(depth, b));
}

function sortOrRefuse(events: readonly PlannedEvent[]): PlannedEvent[] {
  const sorted = parentsFirst(events);
  if (sorted.length === events.length) return sorted;

  // Each event that is left has a parent that is left, so following them must come round.
  const placed = new Set(sorted);
  const left = events.filter((event) => !placed.has(event));
  const parentOf = new Map(left.flatMap((parent) => parent.children.map((child) => [child, parent] as const)));
  const path = new Set<PlannedEvent>();
  let event = left[0] as PlannedEvent;
  for (; !path.has(event); event = parentOf.get(event) as PlannedEvent) path.add(event);
  const walk = [...path];
  const cycle = [...walk.slice(walk.indexOf(event)), event].map(({ id }) => `"${id}"`);
  throw new SetupError(`events depend on each other in a cycle: ${cycle.join(" -> ")}`, { cause: event.origin });
}
