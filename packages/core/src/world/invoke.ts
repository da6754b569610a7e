import { IncompleteError, messageOf, ProviderError } from "../errors.ts";
import { type JsonObject, toJson } from "../json.ts";
import type { EventType, IntentRecord, TraceEvent } from "../trace.ts";
import type { App } from "./app.ts";
import { type BoundTool, parseArguments } from "./catalog.ts";
import type { Simulation } from "./simulation.ts";
import type { ToolDefinition } from "./tool.ts";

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
  callId?: string;
  maxReadLength?: number;
}

/** A call that has passed its checks. */
interface Call {
  event: TraceEvent;
  tool: ToolDefinition;
  args: unknown;
  maxReadLength: number | undefined;
}

const NO_ARGS: JsonObject = {};

/** Runs a tool and logs the call. It is synchronous unless the tool is not, since most events never need to wait. */
export function invoke(
  simulation: Simulation,
  { id, type, actor, callId, maxReadLength }: CallHeader,
  { app, tool }: BoundTool,
  givenArgs: unknown,
): Invocation | Promise<Invocation> {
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
  if (callId !== undefined) event.callId = callId;
  let args: unknown;
  try {
    args = parseArguments(tool, givenArgs);
    event.args = toJson(args) as JsonObject;
  } catch (error) {
    return refuse(simulation, event, givenArgs, error);
  }
  if (type === "AGENT" && tool.operation === "write" && simulation.dropsWrite?.(event))
    return { event, value: undefined, reachedTool: false };
  const call: Call = { event, tool, args, maxReadLength };
  if (tool.live) return invokeLive(simulation, call, app);

  let value: unknown;
  simulation.announceCall(event);
  simulation.caller = type;
  try {
    value = tool.run(app, args);
  } catch (error) {
    return fail(simulation, event, error);
  } finally {
    simulation.caller = undefined;
  }
  return value instanceof Promise ? settle(simulation, call, value) : succeed(simulation, call, value);
}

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

async function invokeLive(simulation: Simulation, call: Call, owner: App): Promise<Invocation> {
  const { event } = call;
  const { id, app, tool, args, time } = event;
  const intent: IntentRecord = { kind: "intent", id, app, tool, args, time, startedAt: Date.now() };
  simulation.record(intent);
  const recorded = simulation.replay?.nextCall(intent);
  if (recorded) {
    event.durationMs = recorded.durationMs;
    if (recorded.isOutage) return fail(simulation, event, new ProviderError(recorded.error));
    return recorded.error === undefined
      ? succeed(simulation, call, recorded.result)
      : fail(simulation, event, recorded.error);
  }

  await simulation.flush();
  simulation.announceCall(event);
  const started = performance.now();
  const running = Promise.resolve().then(() => call.tool.run(owner, call.args));
  const timed = running.finally(() => {
    event.durationMs = Math.round(performance.now() - started);
  });
  return settle(simulation, call, timed);
}

function settle(simulation: Simulation, call: Call, running: Promise<unknown>): Promise<Invocation> {
  simulation.awaitedTool = `${call.event.app}__${call.event.tool}`;
  return running.then(
    (value) => {
      simulation.awaitedTool = undefined;
      return succeed(simulation, call, value);
    },
    (error) => {
      simulation.awaitedTool = undefined;
      return fail(simulation, call.event, error);
    },
  );
}

function succeed(simulation: Simulation, { event, tool, args, maxReadLength }: Call, value: unknown): Invocation {
  const result = toJson(value);
  if (maxReadLength !== undefined && tool.operation === "read") {
    const { length } = typeof result === "string" ? result : JSON.stringify(result);
    const problem = `the result has ${length} characters, and one call can return ${maxReadLength}; ask for less at a time`;
    if (length > maxReadLength) return fail(simulation, event, problem);
  }
  event.result = result;
  simulation.record(event);
  if (tool.notify && event.type !== "AGENT") simulation.notify("environment", tool.notify(args));
  return { event, value, reachedTool: true };
}

function fail(simulation: Simulation, event: TraceEvent, error: unknown): Invocation {
  delete event.result;
  event.error = messageOf(error);
  // A service behind the tool is down: that is no mistake of the agent's, so it must not be judged as one.
  if (error instanceof ProviderError || error instanceof IncompleteError || simulation.isOver) event.isOutage = true;
  simulation.record(event);
  if (event.isOutage) throw error;
  return { event, value: error, reachedTool: true };
}
