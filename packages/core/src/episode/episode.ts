import { Actor } from "../agent/actor.ts";
import type { Agent } from "../agent/agent.ts";
import { Budget } from "../agent/budget.ts";
import { Meter } from "../agent/meter.ts";
import { Stage } from "../agent/stage.ts";
import { DEFAULTS } from "../defaults.ts";
import { AreError, IncompleteError, messageOf, ProviderError, SetupError } from "../errors.ts";
import { Scheduler } from "../flow/scheduler.ts";
import { toJson } from "../json.ts";
import { emptyUsage, type MeteredModel } from "../model.ts";
import { TRACE_VERSION } from "../trace.ts";
import { Simulation } from "../world/simulation.ts";
import { prepareAftermath } from "./aftermath.ts";
import { cleanUp, WIND_DOWN_MS } from "./clean-up.ts";
import { blame, type Conclusion, concludeFromError } from "./conclusion.ts";
import { interruptionOf, settlesWithin, timerMs } from "./deadline.ts";
import { captureInputs, parseParams } from "./inputs.ts";
import { Judging } from "./judging.ts";
import { Lifecycle } from "./lifecycle.ts";
import type { EpisodeResult, EpisodeSetup } from "./options.ts";
import { scenarioId } from "./registry.ts";
import type { Scenario, ScenarioClass } from "./scenario.ts";
import { setUpWorld } from "./world-setup.ts";

/** One for all episodes, since a stack is costly to capture and would say nothing. */
const ENDED = new AreError("the episode has ended");

/** Runs one episode in memory. It rejects only with a SetupError; every other ending is a status. */
export function runEpisode(scenario: ScenarioClass, options: EpisodeSetup = {}): Promise<EpisodeResult> {
  return new Episode(scenario, options).run();
}

/** Builds a scenario's world as an agent would meet it, and stops there. Rejects if that is a SetupError. */
export async function checkSetUp(scenario: ScenarioClass, options: EpisodeSetup): Promise<void> {
  const agent: Agent = async (handle) => {
    void handle.tools;
    throw new IncompleteError("only the set-up was checked");
  };
  await runEpisode(scenario, { ...options, agent, useStrategy: false });
}

class Episode {
  readonly #class: ScenarioClass;
  readonly #options: EpisodeSetup;
  readonly #simulation: Simulation;
  readonly #lifecycle = new Lifecycle();
  readonly #judging: Judging;
  #deadline: ReturnType<typeof setTimeout> | undefined;
  #scenario: Scenario<unknown> | undefined;
  #agentRun: Promise<unknown> | undefined;
  #setupError: SetupError | undefined;
  /** Set once the world is set up, if the aftermath is to be recorded. */
  #recordAftermath: (() => void) | undefined;
  // Made on demand: most oracle episodes need neither, and they would be a good part of the cost.
  #abort: AbortController | undefined;
  #meter: Meter | undefined;

  constructor(scenario: ScenarioClass, options: EpisodeSetup) {
    this.#class = scenario;
    this.#options = options;
    const { agent, models, model = models?.agent, judge = models?.judge } = options;
    const subject = agent && (options.subject ?? model?.name ?? "custom agent");
    this.#simulation = new Simulation(options, subject, (role) => this.#modelFor(role));
    this.#judging = new Judging(this.#simulation, judge, {
      meter: () => this.#getMeter(),
      signal: () => this.#getSignal(),
    });
  }

  async run(): Promise<EpisodeResult> {
    const { signal, timeoutSeconds = DEFAULTS.timeoutSeconds } = this.#options;
    const interrupt = (): void => this.#halt(interruptionOf(signal));
    this.#simulation.emit("phase", "preparing");
    this.#setDeadline(timeoutSeconds);
    signal?.addEventListener("abort", interrupt);
    if (signal?.aborted) interrupt();
    // Off this stack, which must outlive a scenario's code that has to be ended by force.
    else
      Promise.resolve()
        .then(() => this.#play())
        .then((conclusion) => this.#conclude(conclusion), this.#halt);

    const conclusion = await this.#lifecycle.conclusion;
    clearTimeout(this.#deadline);
    signal?.removeEventListener("abort", interrupt);
    if (this.#agentRun) await settlesWithin(this.#agentRun, WIND_DOWN_MS);
    await cleanUp(this.#simulation, this.#scenario, this.#options);
    try {
      if (this.#setupError) throw this.#setupError;
      this.#recordAftermath?.();
      return this.#finish(conclusion);
    } finally {
      this.#simulation.emit("phase", "done");
      this.#simulation.disconnect();
    }
  }

  async #play(): Promise<Conclusion> {
    const simulation = this.#simulation;
    const scenario = await this.#createScenario();
    const graph = await setUpWorld(scenario, simulation, this.#options.locatesEvents);
    if (this.#options.recordsChanges) this.#recordAftermath = prepareAftermath(simulation, graph);
    const agent = this.#chooseAgent(scenario);
    const scheduler = new Scheduler(simulation, graph, {
      runsOracle: !agent,
      breakTie: scenario.compareTies?.bind(scenario),
      checkTurn: scenario.checkTurn && ((turn) => this.#judging.checkTurn(scenario, turn)),
    });
    const stage = agent && this.#createStage(scheduler, scenario);

    if (!this.#lifecycle.send("start")) throw new IncompleteError("the episode has ended");
    simulation.emit("phase", "running");
    if (stage) {
      await scheduler.advance(simulation.now);
      this.#agentRun = new Actor(stage).run(agent);
      await this.#agentRun.catch((error) => {
        throw blame("the agent", error);
      });
      this.#agentRun = undefined;
    }
    const { shortfalls } = simulation;
    const conclusion = await this.#judge(scenario, scheduler).catch(concludeFromError);
    if (shortfalls.length > 0) conclusion.rationale = [conclusion.rationale, ...shortfalls].filter(Boolean).join("; ");
    return conclusion;
  }

  async #createScenario(): Promise<Scenario<unknown>> {
    const { params: given, inputs: stored, oracle, agent } = this.#options;
    if (oracle && agent) throw new SetupError("choose the oracle or an agent, not both");
    const params = parseParams(this.#class, given);
    const mustCapture = stored === undefined && this.#class.captureInputs;
    const inputs = mustCapture
      ? await captureInputs(this.#class, params, { warn: (message) => this.#simulation.warn(message) })
      : toJson(stored);
    const { seed } = this.#simulation;
    this.#simulation.record({
      kind: "start",
      version: TRACE_VERSION,
      scenario: scenarioId(this.#class),
      seed,
      params: toJson(given ?? {}),
    });
    try {
      this.#scenario = new this.#class({ params: params as never, inputs, seed });
    } catch (error) {
      throw blame("the scenario's constructor", error);
    }
    return this.#scenario;
  }

  #chooseAgent(scenario: Scenario<unknown>): Agent | undefined {
    const { agent, useStrategy = true } = this.#options;
    if (!agent) return scenario.oracle?.bind(scenario);
    const strategy = useStrategy && scenario.strategy?.bind(scenario);
    return strategy ? (handle) => strategy(handle, agent) : agent;
  }

  #createStage(scheduler: Scheduler, { instructions }: Scenario<unknown>): Stage {
    const {
      models,
      model = models?.agent,
      forkModel = models?.fork,
      maxSteps = DEFAULTS.maxSteps,
      generationTime,
    } = this.#options;
    return new Stage({
      simulation: this.#simulation,
      scheduler,
      meter: this.#getMeter(),
      signal: this.#getSignal(),
      model,
      forkModel,
      instructions: typeof instructions === "string" ? instructions : undefined,
      maxSteps,
      measuresTime: generationTime === "measured",
      halt: (error) => this.#halt(blame("the agent", error)),
    });
  }

  async #judge(scenario: Scenario<unknown>, scheduler: Scheduler): Promise<Conclusion> {
    await scheduler.advance(Number.POSITIVE_INFINITY);
    // A judge costs money, and its verdict would be thrown away.
    if (!this.#lifecycle.send("judge")) throw new IncompleteError("the episode has ended");
    this.#simulation.emit("phase", "judging");
    const { judgingSeconds } = this.#options;
    if (judgingSeconds !== undefined) this.#setDeadline(judgingSeconds);
    scheduler.requireMilestones();
    return this.#judging.validate(scenario);
  }

  #modelFor(role: string): MeteredModel {
    const model = this.#options.models?.[role];
    if (!model) {
      const error = new SetupError(`this scenario needs a model for the role "${role}", and the run has none`);
      this.#halt(error);
      throw error;
    }
    const meter = this.#getMeter();
    return {
      name: model.name,
      generate: async (request) => {
        try {
          const call = await meter.send(role, role, model, request);
          meter.record(call);
          return call.reply;
        } catch (cause) {
          const error =
            cause instanceof IncompleteError
              ? cause
              : new ProviderError(`the ${role} model failed: ${messageOf(cause)}`, { cause });
          this.#halt(error);
          throw error;
        }
      },
    };
  }

  #setDeadline(seconds: number): void {
    clearTimeout(this.#deadline);
    this.#deadline = setTimeout(() => this.#timeOut(seconds), timerMs(seconds));
  }

  #timeOut(seconds: number): void {
    const awaited = this.#meter?.awaitedModel ?? this.#simulation.awaitedTool;
    const why = awaited ? `, waiting for ${awaited}` : "";
    this.#halt(new IncompleteError(`the time limit of ${seconds} s ran out while ${this.#lifecycle.phase}${why}`));
  }

  #getSignal(): AbortSignal {
    this.#abort ??= new AbortController();
    return this.#abort.signal;
  }

  #getMeter(): Meter {
    this.#meter ??= new Meter(this.#simulation, this.#options.budget ?? new Budget(), this.#getSignal());
    return this.#meter;
  }

  readonly #halt = (error: unknown): void => {
    const isFirst = !this.#simulation.isOver;
    // Once money is spent, a set-up mistake must not throw the episode's record away.
    if (isFirst && error instanceof SetupError && !this.#meter?.usage.requests) this.#setupError = error;
    this.#conclude(concludeFromError(error));
  };

  #conclude(conclusion: Conclusion): void {
    if (!this.#lifecycle.conclude(conclusion)) return;
    this.#simulation.isOver = true;
    this.#simulation.emit("phase", "cleaning up");
    this.#abort?.abort(ENDED);
  }

  #finish(conclusion: Conclusion): EpisodeResult {
    const simulation = this.#simulation;
    const { status, rationale, metrics, details } = conclusion;
    simulation.record({ kind: "verdict", time: simulation.now, status, rationale, metrics, details });
    return {
      ...conclusion,
      events: simulation.events,
      endTime: simulation.now,
      finalMessage: simulation.agentMessages.at(-1),
      usage: this.#meter?.usage ?? emptyUsage(),
      tags: [...new Set([this.#class.tags ?? [], this.#scenario?.tags ?? []].flat())],
      artifacts: this.#judging.artifacts,
    };
  }
}
