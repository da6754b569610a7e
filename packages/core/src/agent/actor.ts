import { setImmediate } from "node:timers/promises";
import { AgentStopped, SetupError } from "../errors.ts";
import type { MeteredModel, ToolDescription, Usage } from "../model.ts";
import type { CallOutcome } from "../trace.ts";
import type { Notification } from "../world/world.ts";
import type { Agent, AgentHandle, CallOptions, Fork, ForkResult } from "./agent.ts";
import { MAIN_ACTOR, type Stage } from "./stage.ts";
import { Turnstile } from "./turnstile.ts";

const FIXED_STEP_SECONDS = 1;
const DEFAULT_FORK_CONCURRENCY = 4;
/** One for all agents, since a stack is costly to capture and would say nothing. */
const RETURNED = new AgentStopped("has already returned");

/** The handle of one agent or fork. Its methods are bound, so that an agent can destructure it. */
export class Actor implements AgentHandle {
  readonly actor: string;
  readonly #stage: Stage;
  readonly #turnstile: Turnstile<Actor>;
  readonly #inbox: Notification[];
  /** Its actions run one after another, even when the agent starts several at once. */
  #lastAction: Promise<unknown> = Promise.resolve();
  #steps = 0;
  #stopped: AgentStopped | undefined;
  #forkReply: string | undefined;

  constructor(stage: Stage, fork?: { name: string; turnstile: Turnstile<Actor>; inbox: Notification[] }) {
    this.#stage = stage;
    this.actor = fork?.name ?? MAIN_ACTOR;
    this.#turnstile = fork?.turnstile ?? new Turnstile<Actor>(this);
    this.#inbox = fork?.inbox ?? stage.parts.simulation.inbox;
    if (!fork) stage.parts.signal.addEventListener("abort", () => this.#turnstile.open(), { once: true });
  }

  /** Runs an agent to its end, and notes why if it stopped early. */
  async run(agent: Agent): Promise<void> {
    try {
      await agent(this);
    } catch (error) {
      if (!(error instanceof AgentStopped)) throw error;
      this.#stopped ??= error;
    }
    await this.#lastAction;
    if (this.#stopped)
      this.#stage.parts.simulation.shortfalls.push(
        `${this.#isFork ? this.actor : "the agent"} ${this.#stopped.message}`,
      );
    this.#stopped ??= RETURNED;
  }

  get tools(): readonly ToolDescription[] {
    return this.#stage.catalog.descriptions;
  }

  get instructions(): string | undefined {
    return this.#stage.parts.instructions;
  }

  get signal(): AbortSignal {
    return this.#stage.parts.signal;
  }

  get now(): number {
    return this.#stage.parts.simulation.now;
  }

  get remaining(): AgentHandle["remaining"] {
    const { maxSteps, meter } = this.#stage.parts;
    return { steps: maxSteps - this.#steps, costUsd: meter.budget.remainingUsd };
  }

  get model(): MeteredModel {
    const { model: mainModel, forkModel, meter } = this.#stage.parts;
    const model = (this.#isFork && forkModel) || mainModel;
    if (!model) throw new SetupError("this agent needs a model: pass -m provider/model, or the option `model`");
    return {
      name: model.name,
      generate: async (request) => {
        const timed = await this.#step(
          () => meter.send("agent", this.actor, model, request),
          (call) => {
            meter.record(call);
            return call.durationMs;
          },
        );
        return timed.reply;
      },
    };
  }

  readonly call = (name: string, args?: unknown, options?: CallOptions): Promise<CallOutcome> =>
    this.#act(async () => {
      const content = (args as { content?: unknown } | undefined)?.content;
      if (!this.#isFork || !this.isReplyTool(name) || typeof content !== "string")
        return this.#stage.call(this.actor, name, args, options);
      this.#keepReply(content);
      return { result: null };
    });

  readonly reply = async (text: string): Promise<void> => {
    const tool = this.#stage.replyTool;
    if (!tool) return this.#act(async () => this.#keepReply(text));
    const { error } = await this.call(tool, { content: text });
    if (error !== undefined) throw new TypeError(`the reply was not sent: ${error}`);
  };

  readonly isReplyTool = (name: string): boolean => this.#stage.isReplyTool(name);

  readonly wait = (timeoutSeconds = Number.POSITIVE_INFINITY): Promise<Notification[]> =>
    this.#act(async () => {
      if (!(timeoutSeconds >= 0)) throw new RangeError(`an agent cannot wait ${timeoutSeconds} seconds`);
      if (this.#inbox.length === 0) await this.#stage.wait(timeoutSeconds, !this.#isFork);
      return this.takeNotifications();
    });

  readonly takeNotifications = (): Notification[] => this.#inbox.splice(0);

  readonly step = <Result>(think: () => Promise<Result>, durationMs?: number): Promise<Result> =>
    this.#step(think, () => durationMs);

  readonly observe: AgentHandle["observe"] = (call) => this.#act(async () => this.#stage.observe(this.actor, call));

  readonly spend = (usage: Usage, model?: string): void => this.#stage.parts.meter.spend(this.actor, usage, model);

  readonly record = (name: string, data: unknown): void => this.#stage.note(this.actor, name, data);

  readonly warn = (message: string): void => this.#stage.parts.simulation.warn(message);

  readonly fork = (forks: readonly Fork[], options?: { concurrency?: number }): Promise<ForkResult[]> =>
    this.#act(async () => {
      const { concurrency = DEFAULT_FORK_CONCURRENCY } = options ?? {};
      if (!(concurrency >= 1)) throw new RangeError(`forks need a concurrency of 1 or more, not ${concurrency}`);
      const prefix = this.#isFork ? `${this.actor}/` : "";
      const names = new Set([MAIN_ACTOR, ...forks.map(({ name }) => name)]);
      if (names.size <= forks.length)
        throw new RangeError(`each fork needs a name of its own, other than "${MAIN_ACTOR}"`);
      const children = forks.map(({ name, task }) => {
        const inbox: Notification[] = task === undefined ? [] : [{ kind: "user", text: task, time: this.now }];
        return new Actor(this.#stage, { name: prefix + name, turnstile: this.#turnstile, inbox });
      });
      await this.#runForks(children, forks, concurrency);
      return children.map((child, index) => ({ name: (forks[index] as Fork).name, reply: child.#forkReply }));
    });

  get #isFork(): boolean {
    return this.actor !== MAIN_ACTOR;
  }

  async #runForks(children: readonly Actor[], forks: readonly Fork[], concurrency: number): Promise<void> {
    let started = Math.min(concurrency, children.length);
    let unfinished = children.length;
    if (unfinished === 0) return;
    const runLane = async (first: number): Promise<void> => {
      for (let index = first; index < children.length && !this.signal.aborted; ) {
        const child = children[index] as Actor;
        await child.run((forks[index] as Fork).agent).catch(this.#stage.parts.halt);
        await this.#turnstile.waitForTurn(child);
        index = started++;
        const next = children[index];
        this.#turnstile.handOver(--unfinished === 0 ? [this] : next ? [next] : []);
      }
    };
    const first = children.slice(0, started);
    this.#turnstile.handOver(first);
    await Promise.all(first.map((_, index) => runLane(index)));
  }

  #keepReply(text: string): void {
    this.#forkReply = text;
    this.record("reply", text);
  }

  /** `commit` runs once the turn has come back, and may give the step's duration in milliseconds. */
  #step<Result>(think: () => Promise<Result>, commit: (result: Result) => number | undefined): Promise<Result> {
    const { simulation, scheduler, meter, maxSteps, measuresTime } = this.#stage.parts;
    return this.#act(async () => {
      if (this.#steps >= maxSteps) throw new AgentStopped(`ran out of steps (${maxSteps})`);
      meter.budget.requireFunds();
      this.#steps++;
      const startedAt = simulation.now;
      const started = performance.now();
      this.#turnstile.pass();
      const result = await think();
      const elapsedMs = performance.now() - started;
      await this.#turnstile.waitForTurn(this);
      const durationMs = commit(result) ?? Math.round(elapsedMs);
      const until = startedAt + (measuresTime ? durationMs / 1000 : FIXED_STEP_SECONDS);
      await scheduler.advance(Math.max(until, simulation.now));
      this.#stage.requireTimeLeft(until);
      return result;
    });
  }

  #act<Result>(action: () => Promise<Result>): Promise<Result> {
    const result = this.#lastAction.then(async () => {
      try {
        await (this.#turnstile.waitForTurn(this) ?? this.#stage.breathe());
        this.#requireRunning();
        const value = await action();
        this.#requireRunning();
        return value;
      } catch (error) {
        if (!(error instanceof AgentStopped)) this.#stage.parts.halt(error);
        this.#stopped ??= error instanceof AgentStopped ? error : new AgentStopped("was stopped", { cause: error });
        // An agent that catches this and tries again must not starve the process.
        await setImmediate();
        throw this.#stopped;
      }
    });
    this.#lastAction = result.catch(() => {});
    return result;
  }

  #requireRunning(): void {
    if (this.#stopped) throw this.#stopped;
    if (this.#stage.parts.simulation.isOver) throw new AgentStopped("was stopped");
  }
}
