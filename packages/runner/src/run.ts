import { setImmediate } from "node:timers/promises";
import {
  Budget,
  checkSetUp,
  type EpisodeOptions,
  ExhaustedError,
  messageOf,
  SetupError,
  type TraceRecord,
} from "@are-sim/core";
import PQueue from "p-queue";
import type { Cast } from "./cast.ts";
import { completeEntries, type JournalEntry } from "./folder/journal.ts";
import type { RunFolder } from "./folder/run-folder.ts";
import { forecastCost } from "./forecast.ts";
import { type EpisodeSpec, episodeCount, episodeOptionsOf, episodesOf, FORMAT_VERSION, type RunPlan } from "./plan.ts";
import type { PreparedCase } from "./prepare.ts";
import { renderReport } from "./report/report.ts";
import { hasVerdict, type Results, totalUsageOf, unstartedRow } from "./results.ts";
import { inScenario, locate } from "./source-location.ts";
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
  observer: RunObserver;
  signal: AbortSignal;
  /** Lets a front end add keys of its own to results.json, and write its own report. */
  present?(entries: readonly JournalEntry[]): { extraResults: object; report: string };
}

/** Carries out the episodes of a plan that have no verdict yet. */
export class Run {
  readonly #parts: RunParts;
  readonly #cases: ReadonlyMap<string, PreparedCase>;
  readonly #entries: Map<number, JournalEntry>;
  readonly #budget: Budget;
  /** Why no more episodes may start. */
  #stopReason: string | undefined;
  #failure: unknown;

  constructor(parts: RunParts, earlier: readonly JournalEntry[] = []) {
    this.#parts = parts;
    this.#cases = new Map(parts.cases.map((prepared) => [prepared.testCase.fingerprint, prepared]));
    this.#entries = new Map(earlier.map((entry) => [entry.number, entry]));
    this.#budget = new Budget(parts.plan.limits);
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
    for (const spec of episodesOf(plan)) {
      if (isDone(spec)) continue;
      if (queue.size > 0) await queue.onSizeLessThan(1);
      // Oracle episodes never wait for anything, so Ctrl-C would get no turn.
      await setImmediate();
      if (signal.aborted || this.#stopReason) break;
      void queue.add(() => this.#runOne(spec).catch((error) => this.#fail(error, spec)));
    }
    await queue.onIdle();

    if (this.#failure instanceof SetupError && this.#entries.size === 0) throw this.#failure;
    const outcome = this.#writeResults();
    if (this.#failure) throw this.#failure;
    return outcome;
  }

  async #runOne(spec: EpisodeSpec): Promise<void> {
    const { plan, folder, cast, observer, signal } = this.#parts;
    if (signal.aborted || this.#stopReason) return;
    const { scenario, inputs } = this.#cases.get(spec.fingerprint) as PreparedCase;
    observer.onEpisodeStart?.(spec);
    const trace = folder.openTrace(spec);
    const options: EpisodeOptions = {
      ...episodeOptionsOf(plan, spec),
      inputs,
      budget: this.#budget,
      signal,
      onWarning: (message) => observer.onWarning(message),
      sink: {
        write(record) {
          trace.file.write(record);
          observer.onRecord?.(record, spec);
        },
        flush: () => trace.file.flush(),
      },
    };
    const started = performance.now();
    const result = await cast.play(spec, scenario, options, folder).finally(() => trace.file.close());
    const { status, metrics, notes, details, tags, usage, cause } = result;
    if (cause instanceof ExhaustedError) this.#stopReason ??= cause.message;

    const artifacts = Object.entries(result.artifacts).map(([name, content]) => [
      name,
      folder.writeArtifact(spec, name, content),
    ]);
    const earlier = this.#entries.get(spec.number)?.row;
    const row = {
      ...unstartedRow(spec, ""),
      ...{ status, metrics, notes, details, tags, usage },
      rationale: result.rationale + (status === "error" ? locate(cause, spec.source.file) : ""),
      durationMs: Math.round(performance.now() - started),
      earlierUsage: earlier && totalUsageOf(earlier),
      trace: trace.path,
      artifacts: Object.fromEntries(artifacts),
    };
    const finalMessage = episodeCount(plan) <= SMALL_RUN ? result.finalMessage : undefined;
    const entry = folder.addToJournal({ version: FORMAT_VERSION, number: spec.number, row, finalMessage });
    this.#entries.set(spec.number, entry);
    observer.onEpisode?.(entry);
  }

  #fail(error: unknown, { source }: EpisodeSpec): void {
    this.#failure ??= inScenario(error, source);
    this.#stopReason ??= messageOf(this.#failure);
  }

  #writeResults(): RunOutcome {
    const { plan, folder } = this.#parts;
    const entries = completeEntries(plan, this.#entries.values(), this.#stopReason ?? "the run was interrupted");
    const episodes = entries.map(({ row }) => row);
    const own = this.#parts.present?.(entries);
    const results = { version: FORMAT_VERSION, ...own?.extraResults, episodes, ...analyse(episodes, plan.passK) };
    folder.write("results.json", `${JSON.stringify(results, null, 2)}\n`);
    folder.write("report.md", own?.report ?? renderReport(entries, results));
    return { path: folder.path, results, entries };
  }
}
