import { ContextOverflow } from "../errors.ts";
import { addUsage, emptyUsage, type Model, type ModelReply, type ModelRequest, type Usage } from "../model.ts";
import { conversationOf, copyOfRequest, newPartOf, type WholeRequest } from "../model-records.ts";
import type { Simulation } from "../simulation/simulation.ts";
import type { Budget } from "./budget.ts";
import { withThinkingApart } from "./think-tags.ts";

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

export interface MeterOptions {
  /** The agent may pay for models of its own, so if it reports nothing, its cost is unknown. */
  mayHideSpending?: boolean;
  /** Prices what the agent reports with a model's name and no cost. */
  priceOf?(usage: Usage, model: string): Promise<number | null>;
}

/** Counts and records every model call of an episode, whoever makes it. */
export class Meter {
  /** Of the roles other than the agent's. */
  usageByRole: Record<string, Usage> | undefined;
  /** Settles once all that the agent has reported is priced and counted. */
  pricing: Promise<void> | undefined;
  readonly budget: Budget;
  readonly #options: MeterOptions;
  readonly #simulation: Simulation;
  readonly #getSignal: () => AbortSignal;
  readonly #lastRequests = new Map<string, WholeRequest>();
  readonly #awaited: string[] = [];
  #counted = emptyUsage();
  #hasAgentStarted = false;
  #hasAgentReported = false;

  constructor(simulation: Simulation, budget: Budget, getSignal: () => AbortSignal, options: MeterOptions) {
    this.#options = options;
    this.#simulation = simulation;
    this.budget = budget;
    this.#getSignal = getSignal;
  }

  get usage(): Usage {
    const isUnknown = this.#options.mayHideSpending && this.#hasAgentStarted && !this.#hasAgentReported;
    return isUnknown ? { ...this.#counted, costUsd: null } : this.#counted;
  }

  noteAgentStart(): void {
    this.#hasAgentStarted = true;
  }

  /** Counts what an agent says that it spent. */
  report(actor: string, usage: Usage, model?: string): void {
    const { priceOf } = this.#options;
    if (usage.costUsd === null && model && priceOf) {
      const reported = { ...usage };
      const price = priceOf(reported, model).catch(() => null);
      this.pricing = Promise.all([price, this.pricing]).then(([costUsd]) =>
        this.#spend("agent", actor, { ...reported, costUsd }, model),
      );
      // A failure to record it reaches whoever awaits this next.
      this.pricing.catch(() => {});
    } else this.#spend("agent", actor, usage, model);
  }

  /** The name of a model that has yet to answer. */
  get awaitedModel(): string | undefined {
    return this.#awaited[0];
  }

  /** For what no reply's record will hold. */
  #spend(role: string, actor: string, usage: Usage, model?: string): void {
    this.#count(role, usage);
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
    const spend = (usage: Usage): void => this.#spend(role, actor, usage);
    let answer: ModelReply;
    this.#awaited.push(model.name);
    try {
      this.budget.requireFunds();
      answer = await model.generate(request, { actor, signal, warn, spend });
    } catch (error) {
      // A first request that does not fit is the set-up's fault.
      const hasFitted = role === "agent" && this.#lastRequests.has(conversationOf({ role, actor }));
      if (!(error instanceof ContextOverflow && hasFitted)) throw error;
      // As a reply it is recorded, so a replay ends in the same way.
      answer = { text: "", toolCalls: [], stop: "length", usage: emptyUsage(), hasOverflowed: true };
    } finally {
      onEnd?.();
      this.#awaited.splice(this.#awaited.indexOf(model.name), 1);
    }
    const { durationMs = Math.round(performance.now() - started), ...reply } = withThinkingApart(answer, request);
    this.#count(role, reply.usage, true);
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

  #count(role: string, usage: Usage, isForReply = false): void {
    if (role === "agent") this.#hasAgentReported = true;
    else this.usageByRole = { ...this.usageByRole, [role]: addUsage(this.usageByRole?.[role] ?? emptyUsage(), usage) };
    this.#counted = addUsage(this.#counted, usage);
    this.budget.spend(usage, isForReply);
  }
}
