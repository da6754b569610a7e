import { setImmediate } from "node:timers/promises";
import { isMessageToUser } from "../apps/agent-user-interface.ts";
import { AgentStopped } from "../errors.ts";
import type { Scheduler } from "../flow/scheduler.ts";
import { type JsonObject, lengthOf, toJson } from "../json.ts";
import type { Model } from "../model.ts";
import type { CallOutcome, TraceEvent } from "../trace.ts";
import { ToolCatalog } from "../world/catalog.ts";
import { invoke, refuse } from "../world/invoke.ts";
import type { Simulation } from "../world/simulation.ts";
import { snakeCase } from "../world/tool.ts";
import type { AgentHandle, CallOptions } from "./agent.ts";
import type { Meter } from "./meter.ts";

/** Bounds the memory of an agent that calls tools in a loop and takes no steps. */
const MAX_CALLS = 1_000_000;
/** The same for one whose calls are big: the log keeps each, whatever becomes of what it wrote. */
const MAX_LOGGED_LENGTH = 2 ** 28;
/** What a note takes in the trace beside its data. */
const NOTE_LENGTH = 64;
const ACTIONS_BETWEEN_BREATHS = 1024;

export interface StageParts {
  simulation: Simulation;
  scheduler: Scheduler;
  meter: Meter;
  signal: AbortSignal;
  model: Model | undefined;
  forkModel: Model | undefined;
  instructions: string | undefined;
  maxSteps: number;
  measuresTime: boolean;
  /** Ends the episode because of something that the agent must not be able to catch. */
  halt(error: unknown): void;
}

/** The world as agents act on it. An episode's main agent and all its forks share one. */
export class Stage {
  readonly parts: StageParts;
  readonly catalog: ToolCatalog;
  #calls = 0;
  #actions = 0;
  #loggedLength = 0;

  constructor(parts: StageParts) {
    this.parts = parts;
    this.catalog = new ToolCatalog(parts.simulation.apps);
  }

  get replyTool(): string | undefined {
    return this.catalog.names.find((name) => this.isReplyTool(name));
  }

  isReplyTool(name: string): boolean {
    const target = this.catalog.find(name);
    return target !== undefined && isMessageToUser(target.app, target.tool.name);
  }

  /** An agent that only awaits this world would never let a timeout or Ctrl-C run. */
  breathe(): Promise<void> | undefined {
    return ++this.#actions % ACTIONS_BETWEEN_BREATHS === 0 ? setImmediate() : undefined;
  }

  async call(actor: string, name: string, args: unknown, options?: CallOptions): Promise<CallOutcome> {
    const { simulation, scheduler } = this.parts;
    if (++this.#calls > MAX_CALLS) throw new AgentStopped(`ran out of tool calls (${MAX_CALLS})`);
    this.#requireRoom();
    const callId = options?.callId;
    const header = {
      id: `CALL#${this.#calls}`,
      type: "AGENT",
      actor,
      ...(callId !== undefined && { callId }),
    } as const;
    const target = this.catalog.find(name);
    if (!target) {
      const [app = "", ...tool] = String(name).split("__");
      const event: TraceEvent = {
        kind: "event",
        ...header,
        app,
        tool: tool.join("__"),
        args: {},
        time: simulation.now,
      };
      const problem = `there is no tool "${name}"; the tools are ${this.catalog.names.join(", ")}`;
      refuse(simulation, event, args ?? {}, problem);
      this.#count(event);
      return { error: event.error };
    }

    simulation.requestedWait = undefined;
    const call = await invoke(simulation, { maxReadLength: options?.maxReadLength, ...header }, target, args);
    this.#count(call.event);
    const wait: number | undefined = simulation.requestedWait;
    await scheduler.observe(target, call);
    if (wait === undefined) await scheduler.advance(simulation.now);
    else {
      await this.wait(wait, actor === MAIN_ACTOR);
      if (actor === MAIN_ACTOR && simulation.inbox.length === 0)
        simulation.notify("timeout", "The wait is over, and nothing came.");
    }
    const { result, error } = call.event;
    return error === undefined ? { result } : { error };
  }

  observe(actor: string, { app, tool, args, result = null, error }: Parameters<AgentHandle["observe"]>[0]): void {
    const { simulation } = this.parts;
    const call = { app, tool: snakeCase(tool), args: toJson(args ?? {}) as JsonObject, time: simulation.now };
    this.#requireRoom();
    this.#count({ args: call.args, result, error });
    simulation.record({
      kind: "event",
      id: `CALL#${++this.#calls}`,
      type: "AGENT",
      ...call,
      ...(error === undefined ? { result } : { error }),
      actor,
    });
  }

  note(actor: string, name: string, given: unknown): void {
    const { simulation } = this.parts;
    const data = toJson(given);
    // An agent may note why it stops, so this never throws.
    if (this.#loggedLength > MAX_LOGGED_LENGTH) return;
    this.#loggedLength += NOTE_LENGTH + lengthOf(data);
    simulation.record({ kind: "note", actor, time: simulation.now, name, data });
  }

  /** Only the main agent is woken by notifications: they are never a fork's. */
  async wait(seconds: number, wakes: boolean): Promise<void> {
    const { simulation, scheduler } = this.parts;
    if (!wakes && !Number.isFinite(seconds)) return;
    const until = simulation.now + seconds;
    await scheduler.advance(until, wakes);
    if (Number.isFinite(until) && !(wakes && simulation.inbox.length > 0)) this.requireTimeLeft(until);
  }

  requireTimeLeft(until: number): void {
    if (until > this.parts.simulation.endTime) throw new AgentStopped("ran out of simulated time");
  }

  #count({ args, result = null, error = "" }: Pick<TraceEvent, "args" | "result" | "error">): void {
    this.#loggedLength += lengthOf(args) + lengthOf(result) + error.length;
  }

  #requireRoom(): void {
    if (this.#loggedLength > MAX_LOGGED_LENGTH)
      throw new AgentStopped(`ran out of output: its calls and their results passed ${MAX_LOGGED_LENGTH} characters`);
  }
}

export const MAIN_ACTOR = "main";
