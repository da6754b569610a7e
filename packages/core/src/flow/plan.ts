import type { EventOutline } from "../trace.ts";
import type { EventGraph } from "./flow-event.ts";

/** A planned event, with what it takes to run it. */
export interface PlanEntry extends EventOutline {
  /** A value, or a function that is given a way to read other events' results. */
  args?: unknown;
  mayFail?: boolean;
}

/** What a scenario planned, whether or not it then happened. */
export interface Plan {
  startTime: number;
  events: readonly PlanEntry[];
  /** When the scenario's duration is over. */
  endTime?: number;
}

export function entriesOf(graph: EventGraph): PlanEntry[] {
  const parents = graph.events.map((): string[] => []);
  for (const { id, children } of graph.events) for (const child of children) parents[child.order]?.push(id);
  return graph.events.map(({ id, type, order, delay, action, args, mayFail }) => ({
    id,
    type,
    parents: parents[order] ?? [],
    delay,
    mayFail,
    ...(action.kind === "call" && { app: action.app.name, tool: action.tool.name }),
    ...("label" in action && { label: action.label }),
    args: typeof args === "function" ? withStandIns(graph, args as () => unknown) : args,
  }));
}

function withStandIns(graph: EventGraph, makeArgs: () => unknown): (resultOf: (id: string) => unknown) => unknown {
  return (resultOf) => {
    graph.standIn = resultOf;
    try {
      return makeArgs();
    } finally {
      graph.standIn = undefined;
    }
  };
}
