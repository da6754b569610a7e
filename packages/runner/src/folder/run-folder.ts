import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { appendFileSync, chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Redact } from "@are-sim/agents";
import { AreError, type Json, messageOf, SetupError, type TraceRecord } from "@are-sim/core";
import type * as z from "zod";
import { type EpisodeSpec, FORMAT_VERSION, type RunPlan } from "../plan.ts";
import type { EpisodeRow } from "../results.ts";
import { completeEntries, type JournalEntry } from "./journal.ts";
import { takeLock } from "./lock.ts";
import { stemOf } from "./names.ts";
import { FILE_MODE, FOLDER_MODE, writeWhole } from "./private-files.ts";
import { journalEntriesIn, readStored, readTrace } from "./read-stored.ts";
import { planShape, resultsShape } from "./stored-shapes.ts";
import { TraceFile } from "./trace-file.ts";

const PLAN = "run.json";
const JOURNAL = "episodes.jsonl";
const RESULTS = "results.json";
const LOCK = "run.lock";
const OWN_NAMES = [
  PLAN,
  JOURNAL,
  LOCK,
  RESULTS,
  "report.md",
  "traces",
  "inputs",
  "artifacts",
  "attempts",
  "workspaces",
];

/** The files of one run. All text that goes in is cleared of secrets. */
export class RunFolder {
  readonly path: string;
  readonly redact: Redact;
  #unlock: (() => void) | undefined;
  #ownsFolder = false;

  constructor(path: string, redact: Redact = (text) => text) {
    this.path = path;
    this.redact = redact;
  }

  /** Claims the folder for a new run. It never overwrites an earlier run, or a file of the user's. */
  create(plan: RunPlan, inputs: ReadonlyMap<string, Json>): void {
    this.#asSetUp("write to", () => {
      mkdirSync(this.path, { recursive: true });
      const present = readdirSync(this.path);
      const clash = present.find((name) => OWN_NAMES.includes(name.toLowerCase()));
      if (present.includes(PLAN))
        throw new SetupError(`${this.path} already holds a run; choose another --output_dir, or --resume it`);
      // A lock with no plan is all that a run killed in its first moments leaves.
      if (clash && !present.includes(LOCK))
        throw new SetupError(`${this.path} already has ${clash}; choose another --output_dir`);
      this.#unlock = takeLock(this.#at(LOCK));
      this.#ownsFolder = present.length === 0;
      if (this.#ownsFolder) chmodSync(this.path, FOLDER_MODE);
      const ignored = this.#ownsFolder ? "*\n" : `\n${OWN_NAMES.map((name) => `/${name}\n`).join("")}`;
      appendFileSync(this.#at(".gitignore"), ignored, { mode: FILE_MODE });
      mkdirSync(this.#at("traces"), { recursive: true, mode: FOLDER_MODE });
      for (const [key, value] of inputs)
        writeWhole(this.#at(`inputs/${key}.json`), JSON.stringify({ version: FORMAT_VERSION, inputs: value }));
      this.write(JOURNAL, "");
      // Last, so that a folder with a plan has all that the plan names.
      this.write(PLAN, `${JSON.stringify(plan, null, 2)}\n`);
    });
  }

  /** Claims the folder to go on with its run, and returns what has ended so far. */
  reopen(): JournalEntry[] {
    return this.#asSetUp("resume", () => {
      this.#unlock = takeLock(this.#at(LOCK));
      const entries = this.readJournal();
      // Written anew, or the next entry would be joined to a torn line.
      this.write(JOURNAL, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
      return entries;
    });
  }

  release(): void {
    this.#unlock?.();
    this.#unlock = undefined;
  }

  /** Removes a run that never got going, so that the same command can be tried again. */
  discard(): void {
    for (const name of this.#ownsFolder ? [...OWN_NAMES, ".gitignore"] : OWN_NAMES)
      rmSync(this.#at(name), { recursive: true, force: true });
  }

  get hasPlan(): boolean {
    return existsSync(this.#at(PLAN));
  }

  readPlan(): RunPlan {
    if (!this.hasPlan) throw new SetupError(`${this.path} is no run folder: it has no ${PLAN}`);
    return this.readJson(PLAN, planShape);
  }

  readJournal(): JournalEntry[] {
    return [...journalEntriesIn(this.#at(JOURNAL))];
  }

  /** The rows of results.json; or, while the run is going or after it was killed, those of its journal. */
  readEpisodes(): EpisodeRow[] {
    if (existsSync(this.#at(LOCK)) || !existsSync(this.#at(RESULTS))) {
      return completeEntries(this.readPlan(), this.readJournal(), "the run has not ended").map(({ row }) => row);
    }
    return this.readJson<{ episodes: EpisodeRow[] }>(RESULTS, resultsShape).episodes;
  }

  /** Empty for an episode that never started. */
  readTraceOf(spec: EpisodeSpec): TraceRecord[] {
    const path = this.#at(`traces/${stemOf(spec)}.jsonl`);
    return existsSync(path) ? readTrace(path) : [];
  }

  readInputs(key: string | null): Json {
    if (key === null) return null;
    const path = this.#at(`inputs/${key}.json`);
    const { inputs } = this.readJson<{ inputs: Json }>(`inputs/${key}.json`);
    if (hash("sha256", JSON.stringify(inputs ?? null)) !== key)
      throw new SetupError(`${path} has changed since it was captured`);
    return inputs;
  }

  /** The trace of an earlier attempt is kept, since it may list outward actions. */
  openTrace(spec: EpisodeSpec): { path: string; file: TraceFile } {
    const path = `traces/${stemOf(spec)}.jsonl`;
    if (existsSync(this.#at(path))) {
      mkdirSync(this.#at("attempts"), { recursive: true, mode: FOLDER_MODE });
      renameSync(this.#at(path), this.#at(`attempts/${stemOf(spec)}-${Date.now()}.jsonl`));
    }
    return { path, file: new TraceFile(this.#at(path), this.redact) };
  }

  writeArtifact(spec: EpisodeSpec, name: string, content: string | Uint8Array): string {
    const path = `artifacts/${stemOf(spec)}/${name}`;
    this.write(path, content);
    return path;
  }

  /** Returns the entry as it was stored. */
  addToJournal(entry: JournalEntry): JournalEntry {
    const text = JSON.stringify(entry);
    const line = this.redact(text);
    appendFileSync(this.#at(JOURNAL), `${line}\n`);
    return line === text ? entry : JSON.parse(line);
  }

  write(name: string, content: string | Uint8Array): void {
    const isText = typeof content === "string" || isUtf8(content);
    writeWhole(
      this.#at(name),
      isText ? this.redact(typeof content === "string" ? content : Buffer.from(content).toString()) : content,
    );
  }

  readJson<Content>(name: string, shape?: z.ZodType): Content {
    return readStored(this.#at(name), shape);
  }

  #at(name: string): string {
    return join(this.path, name);
  }

  #asSetUp<Value>(verb: string, work: () => Value): Value {
    try {
      return work();
    } catch (cause) {
      throw cause instanceof AreError
        ? cause
        : new SetupError(`cannot ${verb} ${this.path}: ${messageOf(cause)}`, { cause });
    }
  }
}
