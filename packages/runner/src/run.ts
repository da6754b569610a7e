import { setImmediate } from "node:timers/promises";
import { addUsage, checkSetUp, messageOf, SetupError, type TraceRecord } from "@are-sim/core";
import PQueue from "p-queue";
import type { Cast } from "./cast.ts";
import { type Execution, type Executor, inProcess, type Played } from "./executor.ts";
import { completeEntries, type JournalEntry } from "./folder/journal.ts";
import type { RunFolder } from "./folder/run-folder.ts";
import type { TraceFile } from "./folder/trace-file.ts";
import { forecastCost } from "./forecast.ts";
import { type EpisodeSpec, episodeCount, episodesOf, FORMAT_VERSION, isAreFile, type RunPlan } from "./plan.ts";
import type { PreparedCase } from "./prepare.ts";
import { renderReport } from "./report/report.ts";
import { hasVerdict, type Results, totalUsageOf, unstartedRow } from "./results.ts";
import { inScenario } from "./source-location.ts";
import { analyse } from "./statistics/analyse.ts";

/** Up to this many episodes, the report quotes each final message. */
const SMALL_RUN = 20;
/** From this many, the likely cost is shown first. */
const BIG_RUN = 10;

/** How a run talks to whoever started it. */
export interface RunObserver {
  onStart?(run: { plan: RunPlan; path: string; pending: number; likelyCostUsd?: number | null }): void;
  onEpisodeStart?(spec: EpisodeSpec): void;
  onRecord?(record: TraceRecord, spec: EpisodeSpec): void;
  onEpisode?(entry: JournalEntry): void;
  onWarning(message: string): void;
}

export interface RunOutcome {
  path: string;
  results: Results;
  entries: JournalEntry[];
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
  /** Lets a front end add keys of its own to results.json, and write its own report. */
  present?(entries: readonly JournalEntry[]): { extraResults: object; report: string };
}

/** Carries out the episodes of a plan that have no verdict yet. */
export class Run {
  readonly #parts: RunParts;
  readonly #entries: Map<number, JournalEntry>;
  /** Its reason says why no more episodes may start. */
  readonly #stop = new AbortController();
  #failure: unknown;

  constructor(parts: RunParts, earlier: readonly JournalEntry[] = []) {
    this.#parts = parts;
    this.#entries = new Map(earlier.map((entry) => [entry.number, entry]));
  }

  /** With several cases, one could spend before another's mistake in set-up shows. */
  async checkCases(): Promise<void> {
    const { plan, cases, signal } = this.#parts;
    if (cases.length < 2 || plan.replay || plan.frontEnd || plan.subjects.every(({ agent }) => agent === "oracle"))
      return;
    for (const { scenario, testCase, inputs } of cases) {
      await checkSetUp(scenario, {
        params: testCase.params,
        inputs,
        seed: plan.seed,
        locatesEvents: true,
        signal,
      }).catch((error) => {
        throw inScenario(error, testCase.source);
      });
    }
  }

  async execute(): Promise<RunOutcome> {
    const { plan, folder, observer, signal } = this.#parts;
    const isDone = ({ number }: { number: number }): boolean =>
      hasVerdict(this.#entries.get(number)?.row ?? { status: "incomplete" });
    const pending = episodeCount(plan) - [...this.#entries.values()].filter(isDone).length;
    const likelyCostUsd = pending >= BIG_RUN ? await forecastCost(this.#parts, pending) : undefined;
    observer.onStart?.({ plan, path: folder.path, pending, likelyCostUsd });

    const queue = new PQueue({ concurrency: plan.limits.concurrency });
    const execution = await (this.#parts.executor ?? inProcess)(this.#parts, {
      stopped: this.#stop.signal,
      setWindow(size) {
        queue.concurrency = size;
      },
    });
    for (const spec of episodesOf(plan)) {
      if (isDone(spec)) continue;
      if (queue.size > 0) await queue.onSizeLessThan(1);
      // Oracle episodes never wait for anything, so Ctrl-C would get no turn.
      await setImmediate();
      if (signal.aborted || this.#stop.signal.aborted) break;
      void queue.add(() => this.#runOne(spec, execution).catch((error) => this.#fail(error, spec)));
    }
    await queue.onIdle();
    await execution.close?.();

    if (this.#failure instanceof SetupError && this.#entries.size === 0) throw this.#failure;
    const outcome = this.#writeResults();
    if (this.#failure) throw this.#failure;
    return outcome;
  }

  async #runOne(spec: EpisodeSpec, execution: Execution): Promise<void> {
    const { folder, observer, signal } = this.#parts;
    if (signal.aborted || this.#stop.signal.aborted) return;
    let tracePath: string | null = null;
    let open: TraceFile | undefined;
    const closeTrace = (): void => {
      const file = open;
      open = undefined;
      file?.close();
    };
    try {
      await execution.play(spec, {
        begin() {
          if (tracePath === null) observer.onEpisodeStart?.(spec);
          closeTrace();
          const { path, file } = folder.openTrace(spec);
          tracePath = path;
          open = file;
          return {
            write(record) {
              file.write(record);
              observer.onRecord?.(record, spec);
            },
            flush: () => file.flush(),
          };
        },
        finish: (played) => {
          closeTrace();
          this.#store(spec, played, tracePath);
        },
      });
    } finally {
      closeTrace();
    }
  }

  #store(spec: EpisodeSpec, played: Played, trace: string | null): void {
    const { plan, folder, observer } = this.#parts;
    const { status, rationale, metrics, notes, details, tags, usage, durationMs, exhaustion, lostUsage } = played;
    if (exhaustion) this.#stop.abort(exhaustion);

    const artifacts = Object.entries(played.artifacts).map(([name, content]) => [
      name,
      folder.writeArtifact(spec, name, content),
    ]);
    const earlier = this.#entries.get(spec.number)?.row;
    const resumedUsage = earlier && totalUsageOf(earlier);
    const row = {
      ...unstartedRow(spec, ""),
      ...{ status, rationale, metrics, notes, details, tags, usage, durationMs, trace },
      earlierUsage: resumedUsage && lostUsage ? addUsage(resumedUsage, lostUsage) : (resumedUsage ?? lostUsage),
      artifacts: Object.fromEntries(artifacts),
    };
    const finalMessage = episodeCount(plan) <= SMALL_RUN ? played.finalMessage : undefined;
    const isAuthored = (finalMessage && row.agent === "oracle" && !isAreFile(spec.source.file)) || undefined;
    const entry = folder.addToJournal({ version: FORMAT_VERSION, number: spec.number, row, finalMessage, isAuthored });
    this.#entries.set(spec.number, entry);
    observer.onEpisode?.(entry);
  }

  #fail(error: unknown, { source }: EpisodeSpec): void {
    this.#failure ??= inScenario(error, source);
    this.#stop.abort(messageOf(this.#failure));
  }

  #writeResults(): RunOutcome {
    const { plan, folder } = this.#parts;
    const entries = completeEntries(
      plan,
      this.#entries.values(),
      this.#stop.signal.reason ?? "the run was interrupted",
    );
    const episodes = entries.map(({ row }) => row);
    const own = this.#parts.present?.(entries);
    const results = { version: FORMAT_VERSION, ...own?.extraResults, episodes, ...analyse(episodes, plan.passK) };
    folder.write("results.json", `${JSON.stringify(results, null, 2)}\n`);
    folder.write("report.md", own?.report ?? renderReport(entries, results));
    return { path: folder.path, results, entries };
  }
}
