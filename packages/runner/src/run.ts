import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { messageOf, SetupError, StorageError } from "@are-sim/core";
import PQueue from "p-queue";
import type { Execution, Executor, OpenRun } from "./executor.ts";
import type { OpenJournal } from "./folder/open-journal.ts";
import { repeatable } from "./folder/whole-file.ts";
import { FolderRecorder } from "./folder-recorder.ts";
import { forecastCost } from "./forecast.ts";
import { type EpisodeSpec, episodeCount, episodesOf } from "./plan.ts";
import { keptRecords } from "./replay/kept-replies.ts";
import { countOf } from "./report/format.ts";
import { type RunOutcome, storeResults } from "./store-results.ts";

/** From this many, the likely cost is shown first. */
const BIG_RUN = 10;

interface Manner {
  isOnWorkers: boolean;
  /** False if `--resume` cannot go on with it, so that no message says it can. */
  isResumable: boolean;
}

/** Carries out the episodes of a plan that have no verdict yet. */
export class Run {
  readonly #run: OpenRun;
  readonly #manner: Manner;
  readonly #journal: OpenJournal;
  /** Its reason says why no more episodes may start. */
  readonly #stop = new AbortController();
  /** Ends the episodes that are under way too: on an interrupt, or when they can no longer be stored. */
  readonly #halt = new AbortController();
  #failure: unknown;

  constructor(run: OpenRun, journal: OpenJournal, manner: Manner) {
    setMaxListeners(0, this.#halt.signal);
    this.#run = run;
    this.#manner = manner;
    this.#journal = journal;
  }

  async execute(executor: Executor): Promise<RunOutcome> {
    const { plan, folder, emitter, signal } = this.#run;
    const pending = episodeCount(plan) - this.#journal.verdicts;
    const likelyCostUsd = pending >= BIG_RUN ? await forecastCost(this.#run, pending) : undefined;
    emitter.emit("start", { plan, path: folder.path, pending, likelyCostUsd, isOnWorkers: this.#manner.isOnWorkers });

    const interrupt = (): void => this.#halt.abort(signal.reason);
    signal.addEventListener("abort", interrupt);
    if (signal.aborted) interrupt();
    await this.#playPending(executor).finally(() => signal.removeEventListener("abort", interrupt));

    if (this.#failure instanceof SetupError && this.#journal.isEmpty) throw this.#failure;
    const reason = this.#stop.signal.reason ?? "the run was interrupted";
    try {
      const outcome = storeResults(
        this.#run,
        repeatable(() => this.#journal.entries(reason)),
      );
      if (this.#failure) throw this.#failure;
      return outcome;
    } catch (error) {
      const first = this.#failure ?? error;
      throw first instanceof StorageError ? this.#withWhatIsKept(first) : first;
    }
  }

  async #playPending(executor: Executor): Promise<void> {
    const { plan } = this.#run;
    const queue = new PQueue({ concurrency: plan.limits.concurrency });
    const execution = await executor(
      { ...this.#run, signal: this.#halt.signal },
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
    const { shortage } = this.#run.folder;
    if (shortage) this.#fail(shortage);
    return !this.#halt.signal.aborted && !this.#stop.signal.aborted;
  }

  async #runOne(spec: EpisodeSpec, execution: Execution): Promise<void> {
    if (!this.#mayStart()) return;
    const { plan, source, folder, emitter } = this.#run;
    const earlier = keptRecords(this.#run, spec, this.#journal.latest(spec.number));
    const recorder = new FolderRecorder(spec, {
      plan,
      source,
      folder,
      emitter,
      journal: this.#journal,
      onExhaustion: (reason) => this.#stop.abort(reason),
      onFault: (error) => {
        this.#fail(error);
        this.#halt.abort(error);
      },
    });
    try {
      await execution.play(spec, recorder, earlier);
    } finally {
      recorder.closeTrace();
    }
  }

  #fail(error: unknown): void {
    this.#failure ??= error;
    this.#stop.abort(messageOf(this.#failure));
  }

  #withWhatIsKept(fault: StorageError): StorageError {
    const { plan, folder } = this.#run;
    if (!this.#manner.isResumable) return fault;
    const kept = `${this.#journal.verdicts} of ${countOf(episodeCount(plan), "episode")}`;
    const advice = `The verdicts of ${kept} are kept; when this is mended, go on with --resume ${folder.path}`;
    return new StorageError(`${fault.message}. ${advice}`, { cause: fault });
  }
}
