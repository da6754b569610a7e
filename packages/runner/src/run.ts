import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { messageOf, SetupError, StorageError, type TraceRecord } from "@are-sim/core";
import PQueue from "p-queue";
import type { Cast } from "./cast.ts";
import { type Execution, type Executor, inProcess } from "./executor.ts";
import type { JournalEntry } from "./folder/journal.ts";
import type { OpenJournal } from "./folder/open-journal.ts";
import type { RunFolder } from "./folder/run-folder.ts";
import { repeatable } from "./folder/whole-file.ts";
import { FolderRecorder } from "./folder-recorder.ts";
import { forecastCost } from "./forecast.ts";
import { type EpisodeSpec, episodeCount, episodesOf, type RunPlan } from "./plan.ts";
import type { PreparedCase } from "./prepare.ts";
import { countOf } from "./report/format.ts";
import { type RunOutcome, storeResults } from "./store-results.ts";

/** From this many, the likely cost is shown first. */
const BIG_RUN = 10;
/**
 * V8 may take to making an episode's objects in its old generation, where the dead ones keep the next episode's
 * alive, which confirms its guess. Over this many episodes, memory would swing by several times what is in use.
 */
const LONG_RUN = 2000;

/** How a run talks to whoever started it. */
export interface RunObserver {
  onStart?(run: {
    plan: RunPlan;
    path: string;
    pending: number;
    likelyCostUsd?: number | null;
    isOnWorkers: boolean;
  }): void;
  onEpisodeStart?(spec: EpisodeSpec): void;
  onRecord?(record: TraceRecord, spec: EpisodeSpec): void;
  onEpisode?(entry: JournalEntry): void;
  onWarning(message: string): void;
}

export interface RunParts {
  plan: RunPlan;
  folder: RunFolder;
  cases: readonly PreparedCase[];
  cast: Cast;
  /** By default, episodes are played in this process. */
  executor?: Executor;
  observer: RunObserver;
  signal: AbortSignal;
  /** False if `--resume` cannot go on with it, so that no message says it can. */
  isResumable?: boolean;
  /** Lets a front end add keys of its own to results.json, and write its own report. */
  present?(entries: readonly JournalEntry[]): { extraResults: object; report: string };
}

/** Carries out the episodes of a plan that have no verdict yet. */
export class Run {
  readonly #parts: RunParts;
  readonly #journal: OpenJournal;
  /** Its reason says why no more episodes may start. */
  readonly #stop = new AbortController();
  /** Ends the episodes that are under way too: on an interrupt, or when they can no longer be stored. */
  readonly #halt = new AbortController();
  #failure: unknown;

  constructor(parts: RunParts, journal: OpenJournal) {
    setMaxListeners(0, this.#halt.signal);
    this.#parts = parts;
    this.#journal = journal;
  }

  async execute(): Promise<RunOutcome> {
    const { plan, folder, observer, signal } = this.#parts;
    const pending = episodeCount(plan) - this.#journal.verdicts;
    const likelyCostUsd = pending >= BIG_RUN ? await forecastCost(this.#parts, pending) : undefined;
    observer.onStart?.({ plan, path: folder.path, pending, likelyCostUsd, isOnWorkers: !!this.#parts.executor });

    if (pending >= LONG_RUN) (await import("node:v8")).setFlagsFromString("--no-allocation-site-pretenuring");

    const interrupt = (): void => this.#halt.abort(signal.reason);
    signal.addEventListener("abort", interrupt);
    if (signal.aborted) interrupt();
    await this.#playPending().finally(() => signal.removeEventListener("abort", interrupt));

    if (this.#failure instanceof SetupError && this.#journal.isEmpty) throw this.#failure;
    const reason = this.#stop.signal.reason ?? "the run was interrupted";
    try {
      const outcome = storeResults(
        this.#parts,
        repeatable(() => this.#journal.entries(reason)),
      );
      if (this.#failure) throw this.#failure;
      return outcome;
    } catch (error) {
      const first = this.#failure ?? error;
      throw first instanceof StorageError ? this.#withWhatIsKept(first) : first;
    }
  }

  async #playPending(): Promise<void> {
    const { plan, executor = inProcess } = this.#parts;
    const queue = new PQueue({ concurrency: plan.limits.concurrency });
    const execution = await executor(
      { ...this.#parts, signal: this.#halt.signal },
      {
        stopped: this.#stop.signal,
        setWindow(size) {
          queue.concurrency = size;
        },
      },
    );
    for (const spec of episodesOf(plan)) {
      if (this.#journal.hasVerdict(spec.number)) continue;
      if (queue.size > 0) await queue.onSizeLessThan(1);
      // Oracle episodes never wait for anything, so Ctrl-C would get no turn.
      await setImmediate();
      if (!this.#mayStart()) break;
      void queue.add(() => this.#runOne(spec, execution).catch((error) => this.#fail(error)));
    }
    await queue.onIdle();
    await execution.close?.();
  }

  #mayStart(): boolean {
    const { shortage } = this.#parts.folder;
    if (shortage) this.#fail(shortage);
    return !this.#halt.signal.aborted && !this.#stop.signal.aborted;
  }

  async #runOne(spec: EpisodeSpec, execution: Execution): Promise<void> {
    if (!this.#mayStart()) return;
    const { plan, folder, observer } = this.#parts;
    const recorder = new FolderRecorder(spec, {
      plan,
      folder,
      observer,
      journal: this.#journal,
      onExhaustion: (reason) => this.#stop.abort(reason),
      onFault: (error) => {
        this.#fail(error);
        this.#halt.abort(error);
      },
    });
    try {
      await execution.play(spec, recorder);
    } finally {
      recorder.closeTrace();
    }
  }

  #fail(error: unknown): void {
    this.#failure ??= error;
    this.#stop.abort(messageOf(this.#failure));
  }

  #withWhatIsKept(fault: StorageError): StorageError {
    const { plan, folder, isResumable = true } = this.#parts;
    if (!isResumable) return fault;
    const kept = `${this.#journal.verdicts} of ${countOf(episodeCount(plan), "episode")}`;
    const advice = `The verdicts of ${kept} are kept; when this is mended, go on with --resume ${folder.path}`;
    return new StorageError(`${fault.message}. ${advice}`, { cause: fault });
  }
}
