import { basename, dirname, relative } from "node:path";
import { type AgentDefinition, FUNCTION } from "@are-sim/agents";
import {
  AreError,
  type EpisodeEmitter,
  type EpisodeSetup,
  liveWork,
  type ScenarioClass,
  type ToolDefinition,
} from "@are-sim/core";
import { loading } from "../loading.ts";
import { modulesOf } from "../scenarios/code-version.ts";
import { listing, noteReadAtLoad, READ_ADVICE, taskFileAt } from "../scenarios/host-files.ts";
import { collectModuleVariables, variablesOf } from "../scenarios/module-variables.ts";
import type { CallSite } from "./call-sites.ts";
import { observeHostAccess } from "./host-access.ts";
import { SharedState } from "./shared-state.ts";
import { currentOwner, type Owner } from "./strays.ts";

/** A file's times come from a coarser clock than `Date.now()`. */
const FILE_CLOCK_SLACK_MS = 20;
/** Code that asks this often with no event between is waiting for real time to pass, and makes no use of the answer. */
const READS_OF_A_WAIT = 5000;
const OWN_FOLDER = new URL(".", import.meta.url).pathname;

const watches = new WeakMap<Owner, EpisodeWatch>();
const filesByEntry = new Map<string, ReadonlySet<string>>();
const states = new WeakMap<ScenarioClass, SharedState>();
/** By module, its first use of the clock or of chance as it loaded. */
const unseededAtLoad = new Map<string, AreError>();

/** From now on, this process notices what makes a scenario depend on more than its code, its inputs and its seed. */
export function watchScenarioCode(): void {
  const running = (): EpisodeWatch | undefined => watches.get(currentOwner() as Owner);
  collectModuleVariables();
  observeHostAccess({
    isListening: () => Boolean(running() ?? loading.file ?? listing.onRead) && !liveWork.getStore(),
    onUnseeded(call, advice, { file }) {
      const fault = (): AreError =>
        faultHere(`the scenario calls ${call}, so the same seed would not give the same verdict; ${advice}`);
      if (running()) running()?.onUnseeded(call, file, fault);
      else if (loading.file && isUsers(file) && !unseededAtLoad.has(file)) unseededAtLoad.set(file, fault());
    },
    onRead(path, callers) {
      const users = callers.filter(({ file }) => isUsers(file));
      const [nearest] = users;
      if (!nearest || (nearest !== callers[0] && !isReadForUser(path, nearest, callers))) return;
      const stats = taskFileAt(path);
      if (!stats) return;
      if (running()) running()?.onRead(path, stats.ctimeMs, nearest);
      // The outermost caller is the module that is loading, whichever helper it reads with.
      else if (loading.file) noteReadAtLoad((users.at(-1) as CallSite).file, path, stats.size);
      else listing.onRead?.(path);
    },
  });
}

interface Watched {
  emitter: EpisodeEmitter;
  file: string | undefined;
  agent?: AgentDefinition;
  /** By default a fault ends the running piece of work, as a stray error does. */
  onFault?(fault: AreError): void;
}

/** Watches the episodes of the running piece of work, if that is in a child process. It gives their `onCall`. */
export function watchEpisode(scenario: ScenarioClass, watched: Watched): EpisodeSetup["onCall"] {
  const owner = currentOwner();
  const { file } = watched;
  if (!owner || !file || !/\.m?[jt]s$/.test(file)) return undefined;
  const state = states.get(scenario) ?? new SharedState(variablesOf(modulesOf(file)), `${scenario.prototype.validate}`);
  states.set(scenario, state);
  const watch = new EpisodeWatch(owner, state, { ...watched, file });
  watches.set(owner, watch);
  return watch.onCall;
}

class EpisodeWatch {
  readonly #onFault: Owner["onStray"];
  readonly #state: SharedState;
  readonly #files: ReadonlySet<string>;
  readonly #agentFiles: ReadonlySet<string>;
  readonly #startedAt = Date.now() - FILE_CLOCK_SLACK_MS;
  #phase = "preparing";
  #isInTool = false;
  #checkedTool: ToolDefinition | undefined;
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
    // A function in the config may come from any file.
    this.#agentFiles = agent?.kind === FUNCTION ? filesOf(agent.file ?? file) : new Set();
    // What other episodes do while an async tool waits is not that tool's doing.
    owner.onLeave = () => this.#pause();
    owner.onEnter = () => this.#resume();
    emitter.on("record", ({ kind }) => kind === "event" && this.#endCall());
    emitter.on("phase", (phase) => {
      this.#phase = phase;
      this.#endCall();
      if (state.fault && phase !== "done") onFault(state.fault);
    });
    const early = [...this.#files].find((each) => unseededAtLoad.has(each) && !this.#agentFiles.has(each));
    if (early) onFault(unseededAtLoad.get(early) as AreError);
  }

  readonly onCall = (tool: ToolDefinition): void => {
    this.#isInTool = true;
    this.#checkedTool = this.#state.isDue(tool) ? tool : undefined;
    this.#resume();
  };

  onUnseeded(call: string, file: string, fault: () => AreError): void {
    if (!this.#isScenarios(file)) return;
    if (call === "Date.now()") {
      this.#clockUse ??= { reads: 0, fault: fault() };
      this.#clockUse.reads++;
    } else this.#onFault(fault());
  }

  onRead(path: string, changedAt: number, { file, isAsync }: CallSite): void {
    if (isAsync || changedAt >= this.#startedAt || this.#files.has(path) || !this.#isScenarios(file)) return;
    this.#onFault(
      faultHere(
        `the scenario reads ${relative("", path)} in an episode, where an edit would go unnoticed; ${READ_ADVICE}`,
      ),
    );
  }

  /** Whether code in this file bears on the verdict now. A file that the agent shares is the agent's in its turn. */
  #isScenarios(file: string): boolean {
    if (!this.#files.has(file) || this.#phase === "cleaning up" || this.#phase === "done") return false;
    return this.#phase !== "running" || this.#isInTool || !this.#agentFiles.has(file);
  }

  #resume(): void {
    this.#compare = this.#checkedTool && this.#state.watch(this.#checkedTool);
  }

  #pause(): void {
    this.#compare?.();
    this.#compare = undefined;
  }

  #endCall(): void {
    this.#pause();
    this.#isInTool = false;
    this.#checkedTool = undefined;
    if (this.#clockUse && this.#clockUse.reads < READS_OF_A_WAIT) this.#onFault(this.#clockUse.fault);
    this.#clockUse = undefined;
  }
}

/** The frames of the observer would otherwise crowd out the user's line. */
function faultHere(message: string): AreError {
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

function isUsers(file: string): boolean {
  return file.startsWith("/") && !file.includes("/node_modules/") && !file.startsWith(decodeURIComponent(OWN_FOLDER));
}

/** A library that a user's code calls may read the project's data for it, but also code and settings for itself. */
function isReadForUser(path: string, user: CallSite, callers: readonly CallSite[]): boolean {
  const between = callers.slice(0, callers.indexOf(user));
  if (user.isAsync || between.some(({ file }) => file.startsWith("node:internal/modules/esm"))) return false;
  const isInProject = [process.cwd(), dirname(user.file)].some((folder) => !/(^|\/)\./.test(relative(folder, path)));
  return isInProject && !/^(package|tsconfig)\.json$|\.([cm]?[jt]sx?|map|node|wasm)$/.test(basename(path));
}
