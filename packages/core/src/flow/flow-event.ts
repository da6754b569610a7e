import { SetupError } from "../errors.ts";
import type { EventType, TraceEvent } from "../trace.ts";
import type { App } from "../world/app.ts";
import type { Environment } from "../world/environment.ts";
import type { ToolDefinition } from "../world/tool.ts";

/** An event that a scenario has planned. */
export interface FlowEvent<Result = unknown> {
  readonly id: string;
  /** What its call returned. Reading it before the event has run throws. */
  readonly result: Result;
  withId(id: string): this;
  /** Makes it due `delaySeconds` after all of `parents` have run. `null` counts from the start. */
  dependsOn(parents: FlowEvent | readonly FlowEvent[] | null, options?: { delaySeconds?: number }): this;
  /** If its call throws, log the error and carry on, instead of making the episode an `error`. */
  allowFailure(): this;
}

export type CallTest = (call: TraceEvent, env: Environment) => boolean;

export interface CallAction {
  kind: "call";
  type: EventType;
  app: App;
  tool: ToolDefinition;
}

export interface ConditionAction {
  kind: "condition";
  holds: (env: Environment) => boolean;
  everySeconds: number | undefined;
  withinSeconds: number | undefined;
}

export interface GuardAction {
  kind: "milestone" | "forbidden";
  label: string;
  matches: CallTest;
  withinSeconds: number | undefined;
}

export type Action = CallAction | ConditionAction | GuardAction;

/** The form of the ids that are-sim makes up. */
const GENERATED_ID = /^[A-Z]+#\d+$/;
const NO_PARENTS: readonly PlannedEvent[] = [];

/** A node of the event graph, with the scheduler's state for it. */
export class PlannedEvent implements FlowEvent {
  parents = NO_PARENTS;
  children: PlannedEvent[] | undefined = undefined;
  delay = 0;
  givenId: string | undefined = undefined;
  mayFail = false;
  waitingFor = 0;
  due = 0;
  hasRun = false;
  value: unknown = undefined;

  constructor(
    readonly order: number,
    readonly action: Action,
    readonly args: unknown,
  ) {}

  get type(): EventType {
    const { action } = this;
    if (action.kind === "call") return action.type;
    return action.kind === "condition" ? "CONDITION" : "VALIDATION";
  }

  get id(): string {
    return this.givenId ?? `${this.type}#${this.order + 1}`;
  }

  /** How messages name it. */
  get title(): string {
    const { action } = this;
    if (action.kind === "call") return `"${this.id}" (${action.app.name}__${action.tool.name})`;
    return action.kind === "condition" ? `"${this.id}"` : `"${this.givenId ?? action.label}"`;
  }

  get result(): unknown {
    if (this.hasRun) return this.value;
    throw new SetupError(`${this.title} has not run yet: depend on it, and pass the arguments as a function`);
  }

  withId(id: string): this {
    if (typeof id !== "string" || !id || GENERATED_ID.test(id)) {
      throw new SetupError(`${JSON.stringify(id)} cannot be an event's id: ids such as ENV#1 are reserved`);
    }
    this.givenId = id;
    return this;
  }

  dependsOn(parents: FlowEvent | readonly FlowEvent[] | null, options?: { delaySeconds?: number }): this {
    if (parents !== null) {
      const added = (Array.isArray(parents) ? parents.slice() : [parents]) as PlannedEvent[];
      this.parents = this.parents === NO_PARENTS ? added : this.parents.concat(added);
    }
    const delay = options?.delaySeconds;
    if (delay !== undefined) {
      if (!isSeconds(delay)) throw new SetupError(`the delay of ${this.title} must be 0 or more seconds, not ${delay}`);
      this.delay = delay;
    }
    return this;
  }

  allowFailure(): this {
    this.mayFail = true;
    return this;
  }
}

export function isSeconds(value: unknown): value is number {
  return Number.isFinite(value) && (value as number) >= 0;
}
