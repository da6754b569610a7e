import { messageOf, TRACE_VERSION, type TraceRecord } from "@are-sim/core";
import type { Step } from "../api.ts";
import { Cursors } from "./cursor.ts";
import { LineFollower, readLinesAt, type Span } from "./line-follower.ts";
import type { RunFile } from "./run-files.ts";
import { stepOf } from "./steps.ts";

/** One trace, which may be growing. It keeps each record in brief, and where to find the rest. */
export class TraceReader {
  readonly steps: Step[] = [];
  readonly cursors = new Cursors();
  request: string | null = null;
  finalMessage: string | null = null;
  error: string | undefined;
  readonly #lines = new LineFollower();
  readonly #stepSpans: Span[] = [];
  readonly #otherSpans: Record<"plan" | "file", Span[]> = { plan: [], file: [] };
  #file: RunFile | undefined;

  follows(file: RunFile | undefined): boolean {
    return this.#lines.follows(file);
  }

  catchUp(file: RunFile): void {
    this.#file = file;
    try {
      this.#lines.readNew(file, (line, span) => this.#take(line as TraceRecord, span));
    } catch (error) {
      this.error = messageOf(error);
    }
  }

  /** The records of the steps from `start` up to `end`. */
  records(start = 0, end = this.steps.length): Iterable<TraceRecord> {
    return this.#read(this.#stepSpans.slice(start, end));
  }

  recordsOf<Kind extends "plan" | "file">(kind: Kind): Extract<TraceRecord, { kind: Kind }>[] {
    return [...this.#read(this.#otherSpans[kind])] as Extract<TraceRecord, { kind: Kind }>[];
  }

  #read(spans: readonly Span[]): Iterable<TraceRecord> {
    return this.#file ? readLinesAt<TraceRecord>(this.#file, spans) : [];
  }

  #take(record: TraceRecord, span: Span): void {
    if (record.kind === "start" && record.version > TRACE_VERSION) throw new Error("a newer are-sim wrote it");
    if (record.kind === "plan" || record.kind === "file") this.#otherSpans[record.kind].push(span);
    const step = stepOf(record, this.steps.length);
    if (!step) return;
    if (record.kind === "event" && record.error === undefined) {
      const { type, tool, args } = record;
      if (type === "USER" && tool === "send_message_to_agent") this.request ??= String(args.content);
      if (type === "AGENT" && tool === "send_message_to_user") this.finalMessage = String(args.content);
    }
    this.steps.push(step);
    this.#stepSpans.push(span);
  }
}
