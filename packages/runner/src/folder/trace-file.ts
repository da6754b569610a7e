import { closeSync, fsyncSync, openSync, writeFileSync } from "node:fs";
import type { Redact } from "@are-sim/agents";
import type { TraceRecord, TraceSink } from "@are-sim/core";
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
