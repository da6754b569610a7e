import { closeSync, openSync, readSync } from "node:fs";
import type { Redact } from "@are-sim/agents";
import { episodeCount, episodesOf, type RunPlan } from "../plan.ts";
import { hasVerdict } from "../results.ts";
import { type JournalEntry, unstartedEntry } from "./journal.ts";
import { LineFile } from "./line-file.ts";
import type { Reserve } from "./reserve.ts";
import { writeWhole } from "./whole-file.ts";

/** The journal of a run that is going. Its rows stay on disk: memory holds only where each episode's latest one is. */
export class OpenJournal {
  /** How many of the plan's episodes have a verdict. */
  verdicts = 0;
  readonly #path: string;
  readonly #plan: RunPlan;
  readonly #redact: Redact;
  readonly #reserve: Reserve;
  readonly #file: LineFile;
  // By the episode's number, which for a further sample is past the plan's count.
  readonly #starts: number[] = [];
  readonly #lengths: number[] = [];
  readonly #isJudged: number[] = [];

  /** The file is written anew from the `earlier` entries, or the next would be joined to a torn line. */
  constructor(
    { path, plan, redact, reserve }: { path: string; plan: RunPlan; redact: Redact; reserve: Reserve },
    earlier: Iterable<JournalEntry>,
  ) {
    this.#path = path;
    this.#plan = plan;
    this.#redact = redact;
    this.#reserve = reserve;
    const written = { bytes: 0 };
    writeWhole(path, this.#linesOf(earlier, written));
    this.#file = new LineFile(path, "existing", written.bytes);
  }

  get isEmpty(): boolean {
    return this.#file.size === 0;
  }

  hasVerdict(number: number): boolean {
    return this.#isJudged[number] === 1;
  }

  /** Returns the entry as it was stored. */
  add(entry: JournalEntry): JournalEntry {
    const text = JSON.stringify(entry);
    const line = this.#redact(text);
    const start = this.#file.size;
    this.#reserve.backing(this.#path, () => this.#file.append(`${line}\n`), "a row");
    this.#note(entry, start, this.#file.size - start);
    return line === text ? entry : JSON.parse(line);
  }

  latest(number: number): JournalEntry | undefined {
    if (!this.#lengths[number]) return undefined;
    const descriptor = openSync(this.#path, "r");
    try {
      return this.#read(descriptor, number);
    } finally {
      closeSync(descriptor);
    }
  }

  /** In order, one for each episode of the plan: its latest, or one that gives the `reason` why it has none. */
  *entries(reason: string): Generator<JournalEntry> {
    const descriptor = openSync(this.#path, "r");
    try {
      for (const spec of episodesOf(this.#plan))
        yield this.#lengths[spec.number] ? this.#read(descriptor, spec.number) : unstartedEntry(spec, reason);
    } finally {
      closeSync(descriptor);
    }
  }

  /** It can still be read after this. */
  close(): void {
    this.#file.close();
  }

  *#linesOf(entries: Iterable<JournalEntry>, written: { bytes: number }): Generator<string> {
    for (const entry of entries) {
      const line = `${this.#redact(JSON.stringify(entry))}\n`;
      const length = Buffer.byteLength(line);
      this.#note(entry, written.bytes, length);
      written.bytes += length;
      yield line;
    }
  }

  #note({ number, row }: JournalEntry, start: number, length: number): void {
    const isJudged = Number(hasVerdict(row));
    if (number <= episodeCount(this.#plan)) this.verdicts += isJudged - (this.#isJudged[number] ?? 0);
    this.#starts[number] = start;
    this.#lengths[number] = length;
    this.#isJudged[number] = isJudged;
  }

  #read(descriptor: number, number: number): JournalEntry {
    const bytes = Buffer.allocUnsafe(this.#lengths[number] as number);
    const length = readSync(descriptor, bytes, 0, bytes.length, this.#starts[number] as number);
    return JSON.parse(bytes.toString("utf8", 0, length));
  }
}
