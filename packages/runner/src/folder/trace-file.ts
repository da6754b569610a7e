import type { Redact } from "@are-sim/agents";
import type { TraceRecord, TraceSink } from "@are-sim/core";
import { LineFile } from "./line-file.ts";

const BUFFER_LENGTH = 2 ** 16;
/** So that the viewer can follow an episode that is waiting for something. */
const MAX_DELAY_MS = 250;

/** Streams an episode's records to a JSON Lines file. */
export class TraceFile implements TraceSink {
  readonly #file: LineFile;
  readonly #redact: Redact;
  readonly #store: <Value>(write: () => Value) => Value;
  #buffer = "";
  #isOpen = true;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** A run folder passes `store`, to back each write with its reserve. It then never writes over a file. */
  constructor(path: string, redact: Redact = (text) => text, store?: <Value>(write: () => Value) => Value) {
    this.#redact = redact;
    this.#store = store ?? ((write) => write());
    this.#file = this.#store(() => new LineFile(path, store ? "new" : "anew"));
  }

  write(record: TraceRecord): void {
    this.#buffer += `${JSON.stringify(record)}\n`;
    const wasPaidFor = record.kind === "model" || record.kind === "usage";
    if (wasPaidFor || this.#buffer.length >= BUFFER_LENGTH) this.#drain();
    else if (this.#isOpen) this.#timer ??= setTimeout(() => this.#drainUnasked(), MAX_DELAY_MS).unref();
  }

  flush(): void {
    this.#drain();
    this.#store(() => this.#file.sync());
  }

  close(): void {
    this.#isOpen = false;
    try {
      this.#drain();
    } finally {
      this.#store(() => this.#file.close());
    }
  }

  /** No caller is there to hear of a failure, so the next write meets it again. */
  #drainUnasked(): void {
    const held = this.#buffer;
    try {
      this.#drain();
    } catch {
      this.#buffer = held;
    }
  }

  #drain(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const text = this.#redact(this.#buffer);
    this.#buffer = "";
    if (text) this.#store(() => this.#file.append(text));
  }
}
