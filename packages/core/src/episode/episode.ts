import { Actor } from "../agent/actor.ts";
import type { Agent } from "../agent/agent.ts";
import { Budget } from "../agent/budget.ts";
import { Meter } from "../agent/meter.ts";
import { Stage } from "../agent/stage.ts";
import { DEFAULTS } from "../defaults.ts";
import { AreError, IncompleteError, SetupError } from "../errors.ts";
import { Scheduler } from "../flow/scheduler.ts";
import { toJson } from "../json.ts";
import { merged } from "../merged.ts";
import { emptyUsage } from "../model.ts";
import { TRACE_VERSION } from "../trace.ts";
import { Simulation } from "../world/simulation.ts";
import { prepareAftermath } from "./aftermath.ts";
import { cleanUp, WIND_DOWN_MS } from "./clean-up.ts";
import { blame, type Conclusion, concludeFromError } from "./conclusion.ts";
import { Deadline, interruptionOf, settlesWithin } from "./deadline.ts";
import { captureInputs, parseParams } from "./inputs.ts";
import { Judging } from "./judging.ts";
import { Lifecycle } from "./lifecycle.ts";
import type { EpisodeOptions, EpisodeResult } from "./options.ts";
import { scenarioId } from "./registry.ts";
import type { Scenario, ScenarioClass } from "./scenario.ts";
import { setUpWorld } from "./world-setup.ts";

/** One for all episodes, since a stack is costly to capture and would say nothing. */
const ENDED = new AreError("the episode has ended");

/** Runs one episode in memory. It rejects only with a SetupError; every other ending is a status. */
export function runEpisode(scenario: ScenarioClass, options: EpisodeOptions = {}): Promise<EpisodeResult> {
  return new Episode(scenario, options).run();
}

/** Builds a scenario's world as an agent would meet it, and stops there. Rejects if that is a SetupError. */
export async function checkSetUp(scenario: ScenarioClass, options: EpisodeOptions): Promise<void> {
  const agent: Agent = async (handle) => {
    void handle.tools;
    throw new IncompleteError("only the set-up was checked");
  };
  await runEpisode(scenario, { ...options, agent, useStrategy: false });
}

class Episode {
  readonly #class: ScenarioClass;
  readonly #options: EpisodeOptions;
  readonly #simulation: Simulation;
  readonly #lifecycle = new Lifecycle();
  readonly #judging: Judging;
  readonly #deadline: Deadline;
  #scenario: Scenario<unknown> | undefined;
  #agentRun: Promise<unknown> | undefined;
  #setupError: SetupError | undefined;
  /** Set once the world is set up, if the aftermath is to be recorded. */
  #recordAftermath: (() => void) | undefined;
  // Made on demand: most oracle episodes need neither, and they would be a good part of the cost.
  #abort: AbortController | undefined;
  #meter: Meter | undefined;

  constructor(scenario: ScenarioClass, options: EpisodeOptions) {
    this.#class = scenario;
    this.#options = options;
    this.#deadline = new Deadline(options.holdUps, (seconds, holdUp) => this.#timeOut(seconds, holdUp));
    const { agent, model, onWarning } = options;
    const subject = agent && (options.subject ?? model?.name ?? "custom agent");
    this.#simulation = new Simulation(options, subject);
    this.#judging = new Judging(this.#simulation, options.judge, {
      meter: () => this.#getMeter(),
      signal: () => this.#getSignal(),
    });
    if (onWarning) this.#simulation.on("warning", onWarning);
  }

  async run(): Promise<EpisodeResult> {
    const { signal, hasUnheardInterrupt, timeoutSeconds = DEFAULTS.timeoutSeconds } = this.#options;
    const interrupt = (): void => this.#halt(interruptionOf(signal));
    this.#deadline.set(timeoutSeconds);
    signal?.addEventListener("abort", interrupt);
    if (signal?.aborted) interrupt();
    // Off this stack, which must outlive a scenario's code that has to be ended by force.
    else
      Promise.resolve()
        .then(() => this.#play())
        .then((conclusion) => this.#conclude(conclusion), this.#halt);

    let conclusion = await this.#lifecycle.conclusion;
    this.#deadline.clear();
    signal?.removeEventListener("abort", interrupt);
    if (hasUnheardInterrupt && conclusion.status !== "incomplete" && (await hasUnheardInterrupt()))
      conclusion = concludeFromError(interruptionOf(undefined));
    if (this.#agentRun) await settlesWithin(this.#agentRun, WIND_DOWN_MS);
    await cleanUp(this.#simulation, this.#scenario, this.#options);
    if (this.#setupError) throw this.#setupError;
    this.#recordAftermath?.();
    return this.#finish(conclusion);
  }

  async #play(): Promise<Conclusion> {
    const simulation = this.#simulation;
    const scenario = await this.#createScenario();
    const graph = await setUpWorld(scenario, simulation, this.#options.locatesEvents);
    if (this.#options.recordsAftermath) this.#recordAftermath = prepareAftermath(simulation, graph);
    const agent = this.#chooseAgent(scenario);
    const scheduler = new Scheduler(simulation, graph, {
      runsOracle: !agent,
      breakTie: scenario.compareTies?.bind(scenario),
      checkTurn: scenario.checkTurn && ((turn) => this.#judging.checkTurn(scenario, turn)),
    });
    const stage = agent && this.#createStage(scheduler);

    if (!this.#lifecycle.send("start")) throw new IncompleteError("the episode has ended");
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
    const { params: given, inputs: stored, oracle, agent, onWarning = () => {} } = this.#options;
    if (oracle && agent) throw new SetupError("choose the oracle or an agent, not both");
    const params = parseParams(this.#class, given);
    const mustCapture = stored === undefined && this.#class.captureInputs;
    const inputs = mustCapture ? await captureInputs(this.#class, params, { warn: onWarning }) : toJson(stored);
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

  #createStage(scheduler: Scheduler): Stage {
    const { model, maxSteps = DEFAULTS.maxSteps, generationTime } = this.#options;
    return new Stage({
      simulation: this.#simulation,
      scheduler,
      meter: this.#getMeter(),
      signal: this.#getSignal(),
      model,
      forkModel: this.#options.forkModel,
      maxSteps,
      measuresTime: generationTime === "measured",
      halt: (error) => this.#halt(blame("the agent", error)),
    });
  }

  async #judge(scenario: Scenario<unknown>, scheduler: Scheduler): Promise<Conclusion> {
    await scheduler.advance(Number.POSITIVE_INFINITY);
    // A judge costs money, and its verdict would be thrown away.
    if (!this.#lifecycle.send("judge")) throw new IncompleteError("the episode has ended");
    const { judgingSeconds } = this.#options;
    if (judgingSeconds !== undefined) this.#deadline.set(judgingSeconds);
    scheduler.requireMilestones();
    return this.#judging.validate(scenario);
  }

  #timeOut(seconds: number, holdUp: string | undefined): void {
    const awaited = this.#meter?.awaitedModel ?? this.#simulation.awaitedTool;
    const why = (awaited ? `, waiting for ${awaited}` : "") + (holdUp ? `, after ${holdUp}` : "");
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
    this.#abort?.abort(ENDED);
  }

  #finish(conclusion: Conclusion): EpisodeResult {
    const simulation = this.#simulation;
    const { status, rationale, metrics, details } = conclusion;
    simulation.record({ kind: "verdict", time: simulation.now, status, rationale, metrics, details });
    simulation.removeAllListeners();
    return merged(conclusion, {
      events: simulation.events,
      endTime: simulation.now,
      finalMessage: simulation.agentMessages.at(-1),
      usage: this.#meter?.usage ?? emptyUsage(),
      tags: this.#scenario?.tags ?? [],
      artifacts: this.#judging.artifacts,
    });
  }
}
