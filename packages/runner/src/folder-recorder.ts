import { addUsage, messageOf, TRACE_VERSION, type TraceRecord, type TraceSink } from "@are-sim/core";
import type { OpenRun, Recorder } from "./executor.ts";
import type { OpenJournal } from "./folder/open-journal.ts";
import type { TraceFile } from "./folder/trace-file.ts";
import { type EpisodeSpec, episodeCount, FORMAT_VERSION } from "./plan.ts";
import type { Played } from "./player.ts";
import { type EpisodeRow, retriesAfter, totalUsageOf, unstartedRow } from "./results.ts";

/** Up to this many episodes, the report quotes each final message. */
const SMALL_RUN = 20;

export interface RecorderParts extends Pick<OpenRun, "plan" | "source" | "folder" | "emitter"> {
  journal: OpenJournal;
  onExhaustion(reason: string): void;
  /** A file of the episode could not be written. */
  onFault(error: unknown): void;
}

/** Takes one episode into the run folder. If a file of it is not whole, it gets no verdict, so a resume plays it again. */
export class FolderRecorder implements Recorder {
  readonly #spec: EpisodeSpec;
  readonly #parts: RecorderParts;
  #tracePath: string | null = null;
  #trace: TraceFile | undefined;
  /** The clock of the last record in the trace, or `undefined` while it has none. */
  #time: number | undefined;
  #fault: unknown;

  constructor(spec: EpisodeSpec, parts: RecorderParts) {
    this.#spec = spec;
    this.#parts = parts;
  }

  begin(): TraceSink {
    if (this.#tracePath === null) this.#parts.emitter.emit("episodeStart", this.#spec);
    this.#openTrace();
    return {
      write: (record) => {
        if (record.kind === "start" && this.#trace && this.#time !== undefined) this.#attempt(() => this.#openTrace());
        this.#write(record);
      },
      flush: () => {
        if (!this.#fault) this.#attempt(() => this.#trace?.flush());
        // A live call must not run unless its intent is on disk.
        if (this.#fault) throw this.#fault;
      },
    };
  }

  finish(given: Played): void {
    const { plan, source, folder, journal, emitter, onExhaustion } = this.#parts;
    const played = source.settle?.(given) ?? given;
    const { status, rationale, metrics, notes, details, usage, durationMs, exhaustion, lostUsage } = played;
    const spec = this.#spec;
    const { scenario, seed, params } = spec;
    if (this.#time === undefined) this.#write({ kind: "start", version: TRACE_VERSION, scenario, seed, params });
    this.#write({ kind: "verdict", time: played.endTime ?? this.#time ?? 0, status, rationale, metrics, details });
    this.closeTrace();
    if (exhaustion) onExhaustion(exhaustion);

    const artifacts = Object.entries(played.artifacts).flatMap(([name, content]) => {
      const path = this.#attempt(() => folder.writeArtifact(spec, name, content));
      return path === undefined ? [] : [[name, path]];
    });
    const earlier = journal.latest(spec.number)?.row;
    const resumedUsage = earlier && totalUsageOf(earlier);
    const ending: Partial<EpisodeRow> = this.#fault
      ? { status: "incomplete", rationale: messageOf(this.#fault) }
      : { status, rationale, metrics, notes, details };
    const row = Object.assign(unstartedRow(spec, ""), ending, {
      tags: [...new Set([...(spec.tags ?? []), ...played.tags])],
      briefing: played.briefing,
      usage,
      usageByRole: (played as Pick<EpisodeRow, "usageByRole">).usageByRole,
      retries: retriesAfter(earlier),
      hasFaltered: played.hasFaltered ?? earlier?.hasFaltered,
      durationMs,
      trace: this.#tracePath,
      earlierUsage: resumedUsage && lostUsage ? addUsage(resumedUsage, lostUsage) : (resumedUsage ?? lostUsage),
      artifacts: Object.fromEntries(artifacts),
    });
    // The message may be the very thing that did not fit.
    const finalMessage = episodeCount(plan) <= SMALL_RUN && !this.#fault ? played.finalMessage : undefined;
    const isAuthored = (finalMessage && played.isAuthored) || undefined;
    const isTraceCut = this.#fault ? true : undefined;
    const entry = journal.add({
      version: FORMAT_VERSION,
      number: spec.number,
      row,
      finalMessage,
      isAuthored,
      isTraceCut,
      keepsReplies: (played.keepsReplies && !this.#fault) || undefined,
    });
    emitter.emit("episodeEnd", entry.row);
  }

  closeTrace(): void {
    const file = this.#trace;
    this.#trace = undefined;
    if (file) this.#attempt(() => file.close());
  }

  #openTrace(): void {
    this.closeTrace();
    ({ path: this.#tracePath, file: this.#trace } = this.#parts.folder.openTrace(this.#spec));
    this.#time = undefined;
  }

  #write(record: TraceRecord): void {
    // An agent that outlives its episode must not write to a descriptor that is by now another file's.
    if (!this.#trace || this.#fault) return;
    this.#time = "time" in record ? record.time : (this.#time ?? 0);
    // Thrown from here, it could be caught by the agent or taken for the scenario's.
    this.#attempt(() => this.#trace?.write(record));
    this.#parts.emitter.emit("record", record, this.#spec);
  }

  #attempt<Value>(write: () => Value): Value | undefined {
    try {
      return write();
    } catch (error) {
      this.#fault ??= error;
      this.#parts.onFault(error);
      return undefined;
    }
  }
}
