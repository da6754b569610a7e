import { type App, type EventFlow, type FlowEvent, type Json, listTools, SetupError, toJson } from "@are-sim/core";
import { toolOf } from "./apps.ts";
import { fillPlaceholders } from "./arguments.ts";
import type { PlannedCall } from "./schema.ts";

const PLANNERS = { USER: "user", ENV: "env", AGENT: "oracle" } as const;

/** The name of the planner's method for a call. */
export function methodOf({ id, app: name, tool: toolName }: PlannedCall, apps: ReadonlyMap<string, App>): string {
  const app = apps.get(name);
  if (!app) throw new SetupError(`event "${id}" uses the app ${name}; the apps are ${[...apps.keys()].join(", ")}`);
  const tool = toolOf(app, toolName);
  if (tool) return tool.method ?? tool.name;
  const known = app[listTools]().map((each) => each.name);
  throw new SetupError(`event "${id}" calls ${toolName}, which ${name} lacks; it has ${known.join(", ")}`);
}

/** As in ARE, a call that fails is logged, and what follows it still runs. */
export function planCalls(
  flow: EventFlow,
  calls: readonly PlannedCall[],
  apps: ReadonlyMap<string, App>,
  standInResult: (id: string) => Json | undefined,
): void {
  const planned = new Map<string, FlowEvent>();
  const resultOf = (id: string): Json | undefined => {
    const event = planned.get(id);
    return event?.hasRun ? toJson(event.result) : standInResult(id);
  };
  for (const call of calls) {
    const { id, type, app, args, parents, delay, time, isAbsolute } = call;
    const planner = flow[PLANNERS[type]](apps.get(app) as App) as Record<string, (args: () => Json) => FlowEvent>;
    const event = planner[methodOf(call, apps)]?.(() => toJson(fillPlaceholders(args, resultOf))) as FlowEvent;
    // An agent's turn is as long as it likes, so a time of day cannot be turned into a delay.
    if (isAbsolute) event.notBefore(time);
    const delaySeconds = isAbsolute && type !== "AGENT" ? 0 : delay;
    event.withId(id).allowFailure();
    planned.set(
      id,
      event.dependsOn(
        parents.map((parent) => planned.get(parent) as FlowEvent),
        { delaySeconds },
      ),
    );
  }
}

/** ARE runs all that is due as one batch, by id. What those events release at once is the next batch. */
export function tieOrderOf(calls: readonly PlannedCall[]): (a: FlowEvent, b: FlowEvent) => number {
  const places = new Map<string, { time: number; batch: number }>();
  for (const { id, parents, time } of calls) {
    let batch = 0;
    for (const parent of parents.map((parentId) => places.get(parentId)))
      if (parent?.time === time) batch = Math.max(batch, parent.batch + 1);
    places.set(id, { time, batch });
  }
  const batchOf = ({ id }: FlowEvent): number => places.get(id)?.batch ?? 0;
  return (a, b) => batchOf(a) - batchOf(b) || Number(a.id > b.id) - Number(a.id < b.id);
}
