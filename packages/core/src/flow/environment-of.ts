import type { Simulation } from "../simulation/simulation.ts";
import type { Environment, PlanEntry } from "../world/environment.ts";
import type { EventGraph } from "./flow-event.ts";

/** What a scenario may see of a simulation whose flow has just been built. */
export function environmentOf(simulation: Simulation, graph: EventGraph, subject: string | undefined): Environment {
  const { kernel, log, seed, apps, shortfalls } = simulation;
  const { now: startTime, endTime } = kernel;
  return {
    get now() {
      return kernel.now;
    },
    seed,
    apps,
    events: log.events,
    agentMessages: log.agentMessages,
    shortfalls,
    subject,
    plan: () => ({ startTime, endTime, events: entriesOf(graph) }),
  };
}

function entriesOf(graph: EventGraph): PlanEntry[] {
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
