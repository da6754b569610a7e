import { setImmediate } from "node:timers/promises";
import { isMessageToUser } from "../apps/agent-user-interface.ts";
import { ScenarioError, Violation } from "../errors.ts";
import type { BoundTool } from "../world/catalog.ts";
import { type Invocation, invoke } from "../world/invoke.ts";
import type { Simulation } from "../world/simulation.ts";
import { Agenda, type TieOrder, Timer } from "./agenda.ts";
import type { CallAction, EventGraph, PlannedEvent } from "./flow-event.ts";
import { findTurnEnds, refuseCycles } from "./graph.ts";
import { Watchers } from "./watchers.ts";

const ENTRIES_BETWEEN_BREATHS = 2 ** 15;

export interface SchedulerOptions {
  /** False when an agent acts in the oracle's place. */
  runsOracle: boolean;
  breakTie?: TieOrder;
  /** Throws a Violation if the turn that just ended was wrong. */
  checkTurn?: (turn: number) => Promise<void>;
}

/** Runs the event graph on the virtual clock. */
export class Scheduler {
  readonly #simulation: Simulation;
  readonly #milestones: readonly PlannedEvent[];
  readonly #options: SchedulerOptions;
  readonly #agenda: Agenda;
  readonly #turnEnds: readonly PlannedEvent[];
  #watchers: Watchers | undefined;
  #turnsDone = 0;
  #entriesRun = 0;

  constructor(simulation: Simulation, graph: EventGraph, options: SchedulerOptions) {
    const { events } = graph;
    this.#simulation = simulation;
    this.#milestones = graph.milestones;
    this.#options = options;
    refuseCycles(graph);
    this.#turnEnds = options.runsOracle ? [] : findTurnEnds(events);
    const roots = events.filter((event) => event.waitingFor === 0 && this.#runs(event));
    for (const root of roots) root.due = Math.max(root.due, simulation.now + root.delay);
    this.#agenda = new Agenda(roots, options.breakTie);
    simulation.useAgenda(this.#agenda);
  }

  /**
   * Runs all that is due by `until`, and moves the clock there. With no finite limit, the clock stays at the last
   * event. With `untilNotified`, it stops at the first instant that leaves the agent something to read.
   */
  async advance(until: number, untilNotified = false): Promise<void> {
    const simulation = this.#simulation;
    let limit = Math.min(until, simulation.endTime);
    while (!simulation.isOver) {
      if (untilNotified && simulation.inbox.length > 0) limit = simulation.now;
      const next = this.#agenda.peek();
      if (!next) {
        if (Number.isFinite(until)) simulation.now = Math.max(simulation.now, limit);
        return;
      }
      // What the agent does exactly on a deadline is in time.
      if (next.due > limit || (next.due === limit && next instanceof Timer && next.isDeadline)) {
        simulation.now = Math.max(simulation.now, limit);
        return;
      }
      this.#agenda.remove(next);
      simulation.now = next.due;
      const pending = next instanceof Timer ? next.fire() : this.#run(next);
      if (pending) await pending;
      // Timers and signals get their turn only when the event loop does.
      if (++this.#entriesRun % ENTRIES_BETWEEN_BREATHS === 0) await setImmediate();
    }
  }

  /** Lets conditions, guards and turns see a call that was just made. */
  observe(target: BoundTool, { event, reachedTool }: Invocation, planned?: PlannedEvent): Promise<void> | undefined {
    if (!reachedTool) return undefined;
    if (event.type === "AGENT") this.#watchers?.afterAgentCall(event);
    if (target.tool.operation === "write") this.#watchers?.afterWrite();
    if (event.type !== "AGENT" || event.error !== undefined || !isMessageToUser(target.app, event.tool))
      return undefined;

    const turn = ++this.#turnsDone;
    const turnEnd = planned ?? this.#turnEnds[turn - 1];
    if (turnEnd && !planned) this.#release(turnEnd, event.result);
    return turnEnd?.next ? this.#options.checkTurn?.(turn) : undefined;
  }

  requireMilestones(): void {
    for (const { action, hasRun } of this.#milestones) {
      if (action.kind === "milestone" && !hasRun) throw new Violation(`milestone "${action.label}" was never reached`);
    }
  }

  #run(event: PlannedEvent): Promise<void> | undefined {
    const { action } = event;
    if (action.kind === "call") {
      const call = invoke(this.#simulation, { id: event.id, type: action.type }, action, argumentsOf(event));
      if (call instanceof Promise) return call.then((settled) => this.#finishCall(event, action, settled));
      return this.#finishCall(event, action, call);
    }
    this.#watchers ??= new Watchers(this.#simulation, this.#agenda, (fired) => this.#release(fired, true));
    if (action.kind === "condition") this.#watchers.armCondition(event, action);
    else this.#watchers.armGuard(event, action);
    return undefined;
  }

  #finishCall(event: PlannedEvent, action: CallAction, call: Invocation): Promise<void> | undefined {
    const failed = call.event.error !== undefined;
    if (failed && !event.mayFail) throw new ScenarioError(`event ${event.title}`, call.value, event.origin);
    this.#release(event, failed ? undefined : call.value);
    return this.observe(action, call, event);
  }

  #release(event: PlannedEvent, value: unknown): void {
    event.value = value;
    const { next } = event;
    if (Array.isArray(next)) for (const child of next) this.#meetParentOf(child);
    else if (next) this.#meetParentOf(next);
  }

  #meetParentOf(child: PlannedEvent): void {
    if (--child.waitingFor > 0 || !this.#runs(child)) return;
    child.due = Math.max(child.due, this.#simulation.now + child.delay);
    this.#agenda.add(child);
  }

  #runs(event: PlannedEvent): boolean {
    return this.#options.runsOracle || event.type !== "AGENT";
  }
}

function argumentsOf(event: PlannedEvent): unknown {
  if (typeof event.args !== "function") return event.args;
  try {
    return event.args();
  } catch (error) {
    throw new ScenarioError(`the arguments of event ${event.title}`, error);
  }
}
