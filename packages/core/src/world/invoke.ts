import { IncompleteError, messageOf, ProviderError } from "../errors.ts";
import { type JsonObject, toJson } from "../json.ts";
import type { EventType, IntentRecord, TraceEvent } from "../trace.ts";
import { type BoundTool, parseArguments } from "./catalog.ts";
import type { Simulation } from "./simulation.ts";

/** A call that has been made and logged. */
export interface Invocation {
  event: TraceEvent;
  /** What the tool returned or threw, as it was. */
  value: unknown;
  /** False when the call was refused before it reached the tool. */
  reachedTool: boolean;
}

export interface CallHeader {
  id: string;
  type: EventType;
  actor?: string;
}

/** Runs a tool and logs the call. It is synchronous unless the tool is not, since most events never need to wait. */
export function invoke(
  simulation: Simulation,
  { id, type, actor }: CallHeader,
  target: BoundTool,
  givenArgs: unknown,
): Invocation | Promise<Invocation> {
  const { app, tool } = target;
  const event: TraceEvent = {
    kind: "event",
    id,
    type,
    app: app.name,
    tool: tool.name,
    args: NO_ARGS,
    time: simulation.now,
    result: null,
  };
  if (actor !== undefined) event.actor = actor;
  let args: unknown;
  try {
    args = parseArguments(tool, givenArgs);
    event.args = toJson(args) as JsonObject;
  } catch (error) {
    return refuse(simulation, event, givenArgs, error);
  }
  if (tool.live) return invokeLive(simulation, event, target, args);

  let value: unknown;
  try {
    value = tool.run(app, args);
  } catch (error) {
    return fail(simulation, event, error);
  }
  if (!(value instanceof Promise)) return succeed(simulation, event, target, args, value);
  return value.then(
    (settled) => succeed(simulation, event, target, args, settled),
    (error) => fail(simulation, event, error),
  );
}

const NO_ARGS: JsonObject = {};

/** Logs a call that never reached a tool. */
export function refuse(simulation: Simulation, event: TraceEvent, givenArgs: unknown, error: unknown): Invocation {
  const isObject = typeof givenArgs === "object" && givenArgs !== null && !Array.isArray(givenArgs);
  try {
    event.args = toJson(isObject ? givenArgs : { input: givenArgs }) as JsonObject;
  } catch {
    // Arguments too deep to log are part of the bad call, not a fault of the episode.
    event.args = {};
  }
  return { ...fail(simulation, event, error), reachedTool: false };
}

async function invokeLive(
  simulation: Simulation,
  event: TraceEvent,
  target: BoundTool,
  args: unknown,
): Promise<Invocation> {
  const intent: IntentRecord = {
    kind: "intent",
    id: event.id,
    app: event.app,
    tool: event.tool,
    args: event.args,
    time: event.time,
  };
  simulation.record(intent);
  const recorded = simulation.replay?.nextCall(intent);
  if (recorded) {
    event.durationMs = recorded.durationMs;
    if (recorded.error !== undefined) return fail(simulation, event, recorded.error);
    return succeed(simulation, event, target, args, recorded.result);
  }

  await simulation.flush();
  const started = performance.now();
  const [outcome] = await Promise.allSettled([(async () => target.tool.run(target.app, args))()]);
  event.durationMs = Math.round(performance.now() - started);
  if (outcome.status === "rejected") return fail(simulation, event, outcome.reason);
  return succeed(simulation, event, target, args, outcome.value);
}

function succeed(
  simulation: Simulation,
  event: TraceEvent,
  { tool }: BoundTool,
  args: unknown,
  value: unknown,
): Invocation {
  event.result = toJson(value);
  simulation.record(event);
  if (tool.notify && event.type !== "AGENT") simulation.notify("environment", tool.notify(args));
  return { event, value, reachedTool: true };
}

function fail(simulation: Simulation, event: TraceEvent, error: unknown): Invocation {
  delete event.result;
  event.error = messageOf(error);
  simulation.record(event);
  // A service behind the tool is down: that is no mistake of the agent's, so it must not be judged as one.
  if (error instanceof ProviderError || error instanceof IncompleteError) throw error;
  return { event, value: error, reachedTool: true };
}
