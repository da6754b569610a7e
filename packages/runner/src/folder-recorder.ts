import { addUsage, messageOf, type TraceSink } from "@are-sim/core";
import type { Played, Recorder } from "./executor.ts";
import type { OpenJournal } from "./folder/open-journal.ts";
import type { TraceFile } from "./folder/trace-file.ts";
import { type EpisodeSpec, episodeCount, FORMAT_VERSION, isAreFile } from "./plan.ts";
import { type EpisodeRow, totalUsageOf, unstartedRow } from "./results.ts";
import type { RunParts } from "./run.ts";

/** Up to this many episodes, the report quotes each final message. */
const SMALL_RUN = 20;

export interface RecorderParts extends Pick<RunParts, "plan" | "folder" | "observer"> {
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
  #fault: unknown;

  constructor(spec: EpisodeSpec, parts: RecorderParts) {
    this.#spec = spec;
    this.#parts = parts;
  }

  begin(): TraceSink {
    const { folder, observer } = this.#parts;
    this.closeTrace();
    const { path, file } = folder.openTrace(this.#spec);
    if (this.#tracePath === null) observer.onEpisodeStart?.(this.#spec);
    this.#tracePath = path;
    this.#trace = file;
    // An agent that outlives its episode must not write to a descriptor that is by now another file's.
    const isOpen = (): boolean => this.#trace === file && !this.#fault;
    return {
      write: (record) => {
        if (!isOpen()) return;
        // Thrown from here, it could be caught by the agent or taken for the scenario's.
        this.#attempt(() => file.write(record));
        observer.onRecord?.(record, this.#spec);
      },
      flush: () => {
        if (isOpen()) this.#attempt(() => file.flush());
        // A live call must not run unless its intent is on disk.
        if (this.#fault) throw this.#fault;
      },
    };
  }

  finish(played: Played): void {
    const { plan, folder, journal, observer, onExhaustion } = this.#parts;
    const { status, rationale, metrics, notes, details, tags, usage, durationMs, exhaustion, lostUsage } = played;
    const spec = this.#spec;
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
      tags,
      usage,
      durationMs,
      trace: this.#tracePath,
      earlierUsage: resumedUsage && lostUsage ? addUsage(resumedUsage, lostUsage) : (resumedUsage ?? lostUsage),
      artifacts: Object.fromEntries(artifacts),
    });
    const finalMessage = episodeCount(plan) <= SMALL_RUN ? played.finalMessage : undefined;
    const isAuthored = (finalMessage && row.agent === "oracle" && !isAreFile(spec.source.file)) || undefined;
    const isTraceCut = this.#fault ? true : undefined;
    const entry = journal.add({
      version: FORMAT_VERSION,
      number: spec.number,
      row,
      finalMessage,
      isAuthored,
      isTraceCut,
    });
    observer.onEpisode?.(entry);
  }

  closeTrace(): void {
    const file = this.#trace;
    this.#trace = undefined;
    if (file) this.#attempt(() => file.close());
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
