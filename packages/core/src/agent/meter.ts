import { addUsage, emptyUsage, type Model, type ModelReply, type ModelRequest, type Usage } from "../model.ts";
import type { ModelRecord } from "../trace.ts";
import type { Simulation } from "../world/simulation.ts";
import type { Budget } from "./budget.ts";

export interface TimedReply {
  reply: ModelReply;
  durationMs: number;
}

/** Counts and records every model call of an episode, the judge's too. */
export class Meter {
  usage = emptyUsage();
  readonly budget: Budget;
  readonly #simulation: Simulation;
  readonly #signal: AbortSignal;
  readonly #lastRequests = new Map<string, ModelRequest>();
  readonly #awaited: string[] = [];

  constructor(simulation: Simulation, budget: Budget, signal: AbortSignal) {
    this.#simulation = simulation;
    this.budget = budget;
    this.#signal = signal;
  }

  /** The name of a model that has yet to answer. */
  get awaitedModel(): string | undefined {
    return this.#awaited[0];
  }

  /** For what no reply's record will hold. */
  spend(actor: string, usage: Usage, model?: string): void {
    this.#count(usage);
    this.#simulation.record({ kind: "usage", actor, time: this.#simulation.now, usage, model });
  }

  async send(actor: string, model: Model, request: ModelRequest): Promise<TimedReply> {
    const onEnd = this.budget.announce && (await this.budget.announce(model, request));
    const started = performance.now();
    const warn = (message: string): void => void this.#simulation.emit("warning", message);
    const spend = (usage: Usage): void => this.spend(actor, usage);
    let answer: ModelReply;
    this.#awaited.push(model.name);
    try {
      this.budget.requireFunds();
      answer = await model.generate(request, { actor, signal: this.#signal, warn, spend });
    } finally {
      onEnd?.();
      this.#awaited.splice(this.#awaited.indexOf(model.name), 1);
    }
    const { durationMs, ...reply } = answer;
    this.#count(reply.usage);
    return { reply, durationMs: durationMs ?? Math.round(performance.now() - started) };
  }

  record(actor: string, model: Model, request: ModelRequest, { reply, durationMs }: TimedReply): void {
    const last = this.#lastRequests.get(actor);
    const { system, tools, messages } = request;
    let keptMessages = 0;
    while (keptMessages < messages.length && messages[keptMessages] === last?.messages[keptMessages]) keptMessages++;
    const record: ModelRecord = {
      kind: "model",
      actor,
      time: this.#simulation.now,
      model: model.name,
      ...(system !== last?.system && { system: system ?? "" }),
      ...(tools !== last?.tools && { tools: tools ?? [] }),
      keptMessages,
      messages: messages.slice(keptMessages),
      reply,
      durationMs,
    };
    this.#lastRequests.set(actor, { system, tools, messages: [...messages] });
    this.#simulation.record(record);
  }

  #count(usage: Usage): void {
    this.usage = addUsage(this.usage, usage);
    this.budget.spend(usage);
  }
}
