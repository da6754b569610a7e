import { closeSync, fsyncSync, openSync, writeFileSync } from "node:fs";
import type { Redact } from "@are-sim/agents";
import { SetupError, TRACE_VERSION, type TraceRecord, type TraceSink } from "@are-sim/core";
import { readJsonLines } from "./json-lines.ts";
import { FILE_MODE } from "./private-files.ts";

const BUFFER_LENGTH = 2 ** 16;

/** Streams an episode's records to a JSON Lines file. */
export class TraceFile implements TraceSink {
  readonly #descriptor: number;
  readonly #redact: Redact;
  #buffer = "";

  constructor(path: string, redact: Redact = (text) => text) {
    this.#descriptor = openSync(path, "w", FILE_MODE);
    this.#redact = redact;
  }

  write(record: TraceRecord): void {
    this.#buffer += `${JSON.stringify(record)}\n`;
    const wasPaidFor = record.kind === "model" || record.kind === "usage";
    if (wasPaidFor || this.#buffer.length >= BUFFER_LENGTH) this.#drain();
  }

  flush(): void {
    this.#drain();
    fsyncSync(this.#descriptor);
  }

  close(): void {
    try {
      this.#drain();
    } finally {
      closeSync(this.#descriptor);
    }
  }

  #drain(): void {
    const text = this.#buffer;
    this.#buffer = "";
    if (text) writeFileSync(this.#descriptor, this.#redact(text));
  }
}

/** Reads a trace from a run folder. */
export function readTrace(path: string): TraceRecord[] {
  const records = readJsonLines<TraceRecord>(path);
  const [start] = records;
  // A run that was killed may have left a trace with no line yet.
  if (!start) return records;
  if (start.kind !== "start") throw new SetupError(`${path} is no are-sim trace`);
  if (start.version > TRACE_VERSION) throw new SetupError(`${path} was written by a newer are-sim`);
  return records;
}
