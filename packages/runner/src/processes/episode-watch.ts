import { relative } from "node:path";
import { type AgentDefinition, FUNCTION } from "@are-sim/agents";
import { AreError, type EpisodeEmitter, type EpisodeSetup, type ScenarioClass } from "@are-sim/core";
import { loading } from "../loading.ts";
import { modulesOf } from "../scenarios/code-version.ts";
import { READ_ADVICE } from "../scenarios/host-files.ts";
import { variablesOf } from "../scenarios/module-variables.ts";
import type { CallSite } from "./call-sites.ts";
import { SharedState, type Step } from "./shared-state.ts";
import { currentOwner, type Owner, partOf, runAsPart } from "./strays.ts";

/** A file's times come from a coarser clock than `Date.now()`. */
const FILE_CLOCK_SLACK_MS = 20;
/** Code that asks this often with no event between is waiting for real time to pass, and makes no use of the answer. */
const READS_OF_A_WAIT = 5000;
const STEP_BY_PHASE: Readonly<Record<string, Step>> = { preparing: "set-up", judging: "validate()" };

const watches = new WeakMap<Owner, EpisodeWatch>();
const filesByEntry = new Map<string, ReadonlySet<string>>();
const states = new WeakMap<ScenarioClass, SharedState>();
/** By module, a fault whose result it may have kept. No scenario that imports it gets a verdict in this process. */
export const faultsByFile: Map<string, AreError> = new Map();

interface Watched {
  emitter: EpisodeEmitter;
  file: string | undefined;
  agent?: AgentDefinition;
  /** By default a fault ends the running piece of work, as a stray error does. */
  onFault?(fault: AreError): void;
}

/** Watches the episodes of the running piece of work, if that is in a child process. It gives their `aroundCall`. */
export function watchEpisode(scenario: ScenarioClass, watched: Watched): EpisodeSetup["aroundCall"] {
  const owner = currentOwner();
  const { file } = watched;
  if (!owner || !file || !/\.m?[jt]s$/.test(file)) return undefined;
  const state = states.get(scenario) ?? new SharedState(variablesOf(modulesOf(file)), `${scenario.prototype.validate}`);
  states.set(scenario, state);
  return new EpisodeWatch(owner, state, { ...watched, file }).aroundCall;
}

export function runningWatch(): EpisodeWatch | undefined {
  return watches.get(currentOwner() as Owner);
}

class EpisodeWatch {
  readonly #onFault: Owner["onStray"];
  readonly #state: SharedState;
  readonly #files: ReadonlySet<string>;
  readonly #agentEntries: readonly string[];
  /** A tool's code runs as this, so that what the agent does while an async tool waits is not that tool's doing. */
  readonly #tools: Owner;
  readonly #startedAt = Date.now() - FILE_CLOCK_SLACK_MS;
  #phase = "preparing";
  #checkedStep: Step | undefined;
  #compare: (() => void) | undefined;
  #clockUse: { reads: number; fault: AreError } | undefined;

  constructor(
    owner: Owner,
    state: SharedState,
    { emitter, file, agent, onFault = owner.onStray }: Watched & { file: string },
  ) {
    this.#onFault = onFault;
    this.#state = state;
    this.#files = filesOf(file);
    this.#agentEntries = agent?.kind !== FUNCTION ? [] : agent.file ? [agent.file] : [...loading.agentFiles];
    const onLeave = (): void => this.#pause();
    this.#tools = partOf(owner, { onLeave, onEnter: () => this.#phase === "running" && this.#resume() });
    Object.assign(owner, { onLeave, onEnter: () => this.#phase !== "running" && this.#resume() });
    watches.set(owner, this).set(this.#tools, this);
    emitter.on("record", ({ kind }) => kind === "event" && this.#phase === "running" && this.#endStep());
    emitter.on("phase", (phase) => {
      this.#endStep();
      this.#phase = phase;
      for (const [faulty, fault] of faultsByFile) if (this.#files.has(faulty)) state.fault ??= fault;
      if (state.fault && phase !== "done") onFault(state.fault);
      else this.#begin(STEP_BY_PHASE[phase]);
    });
  }

  readonly aroundCall: NonNullable<EpisodeSetup["aroundCall"]> = (target, run) => {
    this.#pause();
    this.#begin(target);
    try {
      return runAsPart(this.#tools, run);
    } finally {
      this.#pause();
    }
  };

  onUnseeded(call: string, file: string, message: string): void {
    if (!this.#isScenarios(file)) return;
    if (call === "Date.now()") {
      this.#clockUse ??= { reads: 0, fault: faultHere(message) };
      this.#clockUse.reads++;
    } else this.#fail(faultHere(message));
  }

  onRead(path: string, changedAt: number, { file, isAsync }: CallSite): void {
    if (isAsync || changedAt >= this.#startedAt || this.#files.has(path) || !this.#isScenarios(file)) return;
    const fault = faultHere(
      `the scenario reads ${relative("", path)} in an episode, where an edit would go unnoticed; ${READ_ADVICE}`,
    );
    if (!faultsByFile.has(file)) faultsByFile.set(file, fault);
    this.#fail(fault);
  }

  /** The code may keep what it got and never ask again, so later episodes have the fault too. */
  #fail(fault: AreError): void {
    this.#state.fault ??= fault;
    this.#onFault(fault);
  }

  /** Whether code in this file bears on the verdict now. A file that the agent shares is the agent's in its turn. */
  #isScenarios(file: string): boolean {
    if (!this.#files.has(file) || this.#phase === "cleaning up" || this.#phase === "done") return false;
    if (this.#phase !== "running" || currentOwner() === this.#tools) return true;
    return !this.#agentEntries.some((entry) => filesOf(entry).has(file));
  }

  #begin(step: Step | undefined): void {
    this.#checkedStep = step && this.#state.isDue(step) ? step : undefined;
    this.#resume();
  }

  #resume(): void {
    this.#compare ??= this.#checkedStep && this.#state.watch(this.#checkedStep);
  }

  #pause(): void {
    this.#compare?.();
    this.#compare = undefined;
  }

  #endStep(): void {
    this.#pause();
    this.#checkedStep = undefined;
    if (this.#clockUse && this.#clockUse.reads < READS_OF_A_WAIT) this.#fail(this.#clockUse.fault);
    this.#clockUse = undefined;
  }
}

/** The frames of the observer would otherwise crowd out the user's line. */
export function faultHere(message: string): AreError {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 64;
  const fault = new AreError(message);
  Error.stackTraceLimit = stackTraceLimit;
  return fault;
}

function filesOf(entry: string): ReadonlySet<string> {
  if (!filesByEntry.has(entry)) filesByEntry.set(entry, new Set(Array.from(modulesOf(entry), ({ file }) => file)));
  return filesByEntry.get(entry) as ReadonlySet<string>;
}
