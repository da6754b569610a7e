import { addUsage, emptyUsage, type Model, type ModelReply, type ModelRequest, type Usage } from "../model.ts";
import { conversationOf, copyOfRequest, newPartOf, type WholeRequest } from "../model-records.ts";
import type { Simulation } from "../simulation/simulation.ts";
import type { Budget } from "./budget.ts";

/** A call that has been answered and paid for, and has yet to be recorded. */
export interface ModelCall {
  role: string;
  actor: string;
  model: string;
  request: WholeRequest;
  reply: ModelReply;
  startedAt: number;
  durationMs: number;
}

/** Counts and records every model call of an episode, whoever makes it. */
export class Meter {
  usage = emptyUsage();
  readonly budget: Budget;
  readonly #simulation: Simulation;
  readonly #getSignal: () => AbortSignal;
  readonly #lastRequests = new Map<string, WholeRequest>();
  readonly #awaited: string[] = [];

  constructor(simulation: Simulation, budget: Budget, getSignal: () => AbortSignal) {
    this.#simulation = simulation;
    this.budget = budget;
    this.#getSignal = getSignal;
  }

  /** The name of a model that has yet to answer. */
  get awaitedModel(): string | undefined {
    return this.#awaited[0];
  }

  /** For what no reply's record will hold. */
  spend(actor: string, usage: Usage, model?: string): void {
    this.#count(usage);
    this.#simulation.log.record({ kind: "usage", actor, time: this.#simulation.now, usage, model });
  }

  async send(role: string, actor: string, model: Model, request: ModelRequest): Promise<ModelCall> {
    const signal = this.#getSignal();
    signal.throwIfAborted();
    const sent = copyOfRequest(request);
    const onEnd = this.budget.announce && (await this.budget.announce(model, request));
    const startedAt = Date.now();
    const started = performance.now();
    const warn = (message: string): void => this.#simulation.log.warn(message);
    const spend = (usage: Usage): void => this.spend(actor, usage);
    let answer: ModelReply;
    this.#awaited.push(model.name);
    try {
      this.budget.requireFunds();
      answer = await model.generate(request, { actor, signal, warn, spend });
    } finally {
      onEnd?.();
      this.#awaited.splice(this.#awaited.indexOf(model.name), 1);
    }
    const { durationMs = Math.round(performance.now() - started), ...reply } = answer;
    this.#count(reply.usage, true);
    return { role, actor, model: model.name, request: sent, reply, startedAt, durationMs };
  }

  record(call: ModelCall): void {
    const { role, actor, model, request, startedAt, durationMs } = call;
    // An agent puts these into its conversation, and may edit them there.
    const reply = { ...call.reply, toolCalls: structuredClone(call.reply.toolCalls) };
    const newPart = newPartOf(request, this.#lastRequests.get(conversationOf(call)));
    this.#lastRequests.set(conversationOf(call), request);
    const { now: time } = this.#simulation;
    this.#simulation.log.record({ kind: "model", actor, role, time, model, ...newPart, reply, startedAt, durationMs });
  }

  #count(usage: Usage, isForReply = false): void {
    this.usage = addUsage(this.usage, usage);
    this.budget.spend(usage, isForReply);
  }
}
