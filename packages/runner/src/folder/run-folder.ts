import { isUtf8 } from "node:buffer";
import { appendFileSync, chmodSync, existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import type { Redact } from "@are-sim/agents";
import { AreError, type Json, messageOf, SetupError, type StorageError } from "@are-sim/core";
import { type EpisodeSpec, FORMAT_VERSION, type RunPlan } from "../plan.ts";
import type { JournalEntry } from "./journal.ts";
import { ATTEMPTS, JOURNAL, LEFTOVER, LOCK, OWN_NAMES, PLAN, RESERVE, RESULTS } from "./layout.ts";
import { takeLock } from "./lock.ts";
import { makeFolders } from "./make-folders.ts";
import { stemOf, tracePathOf } from "./names.ts";
import { OpenJournal } from "./open-journal.ts";
import { FILE_MODE, FOLDER_MODE } from "./private-files.ts";
import { journalEntriesIn } from "./read-stored.ts";
import { Reserve } from "./reserve.ts";
import { StoredRun } from "./stored-run.ts";
import { TraceFile } from "./trace-file.ts";
import { writeWhole } from "./whole-file.ts";

/** Writes the files of one run. All text that goes in is cleared of secrets. */
export class RunFolder extends StoredRun {
  readonly redact: Redact;
  readonly #reserve: Reserve;
  #journal: OpenJournal | undefined;
  #unlock: (() => void) | undefined;
  #ownsFolder = false;

  constructor(path: string, redact: Redact = (text) => text) {
    super(path);
    this.redact = redact;
    this.#reserve = new Reserve(this.at(RESERVE));
  }

  /** Claims the folder for a new run. It never overwrites an earlier run, or a file of the user's. */
  create(plan: RunPlan, inputs: ReadonlyMap<string, Json>): OpenJournal {
    return this.#asSetUp("write to", () => {
      makeFolders(this.path);
      this.#refuseRun();
      const present = readdirSync(this.path);
      const clash = present.find((name) => OWN_NAMES.includes(name.toLowerCase()));
      // A lock with no plan is all that a run killed in its first moments leaves.
      if (clash && !present.includes(LOCK))
        throw new SetupError(`${this.path} already has ${clash}; choose another --output-dir`);
      this.lock();
      // Another run may have begun and ended since the folder was listed.
      this.#refuseRun();
      this.#ownsFolder = present.length === 0;
      try {
        return this.#furnish(plan, inputs);
      } catch (error) {
        this.discard();
        throw error;
      }
    });
  }

  /** Claims the folder to go on with its run. */
  reopen(plan: RunPlan): OpenJournal {
    this.lock();
    return this.#asSetUp("resume", () => {
      // What a killed process left half written takes room that this one may need.
      for (const name of readdirSync(this.path))
        if (name === RESERVE || LEFTOVER.test(name)) rmSync(this.at(name), { force: true });
      const journal = this.#openJournal(plan, journalEntriesIn(this.at(JOURNAL)));
      this.#reserve.fill();
      return journal;
    });
  }

  /** Keeps other processes from writing here, until `release()`. */
  lock(): void {
    this.#unlock = this.#asSetUp("write to", () => takeLock(this.at(LOCK), "this run"));
  }

  release(): void {
    this.#reserve.release();
    this.#journal?.close();
    this.#unlock?.();
    this.#journal = undefined;
    this.#unlock = undefined;
  }

  /** Removes a run that never got going, so that the same command can be tried again. */
  discard(): void {
    for (const name of this.#ownsFolder ? [...OWN_NAMES, ".gitignore"] : OWN_NAMES)
      if (name !== LOCK) rmSync(this.at(name), { recursive: true, force: true });
  }

  /** Set once the disk has been found full, though the write that found it may have been saved. */
  get shortage(): StorageError | undefined {
    return this.#reserve.shortage;
  }

  /** The trace of an earlier attempt is kept, since it may list outward actions. */
  openTrace(spec: EpisodeSpec): { path: string; file: TraceFile } {
    const path = tracePathOf(spec);
    const place = this.at(path);
    const open = (): TraceFile => new TraceFile(place, this.redact, (write) => this.store(path, write));
    try {
      return { path, file: open() };
    } catch (error) {
      if (!existsSync(place)) throw error;
    }
    this.store(path, () => {
      makeFolders(this.at(ATTEMPTS), FOLDER_MODE);
      renameSync(place, this.at(`${ATTEMPTS}/${stemOf(spec)}-${Date.now()}.jsonl`));
    });
    return { path, file: open() };
  }

  /** Stores the plan again, once it has grown. */
  writePlan(plan: RunPlan): void {
    this.write(PLAN, planText(plan));
  }

  writeArtifact(spec: EpisodeSpec, name: string, content: string | Uint8Array): string {
    const path = `artifacts/${stemOf(spec)}/${name}`;
    this.write(path, content);
    return path;
  }

  write(name: string, content: string | Uint8Array): void {
    const isText = typeof content === "string" || isUtf8(content);
    const clean = isText
      ? this.redact(typeof content === "string" ? content : Buffer.from(content).toString())
      : content;
    this.store(name, () => writeWhole(this.at(name), clean));
  }

  /** The last thing that a run stores, so it gets what is left of the reserve. No piece may end within a string. */
  writeResults(pieces: Iterable<string>): void {
    const { redact } = this;
    function* clean(): Generator<string> {
      for (const piece of pieces) yield redact(piece);
    }
    this.#reserve.release();
    this.store(RESULTS, () => {
      // If the new ones do not fit, those from before a resume must not pass for them. The journal has every row.
      rmSync(this.at(RESULTS), { force: true });
      writeWhole(this.at(RESULTS), clean());
    });
  }

  /** Does a write of the file or folder `name`, which may have to be done twice. It fails with a StorageError. */
  store<Value>(name: string, write: () => Value): Value {
    return this.#reserve.backing(this.at(name), write);
  }

  #refuseRun(): void {
    if (this.hasPlan)
      throw new SetupError(`${this.path} already holds a run; choose another --output-dir, or --resume it`);
  }

  #furnish(plan: RunPlan, inputs: ReadonlyMap<string, Json>): OpenJournal {
    if (this.#ownsFolder) chmodSync(this.path, FOLDER_MODE);
    const ignored = this.#ownsFolder ? "*\n" : `\n${OWN_NAMES.map((name) => `/${name}\n`).join("")}`;
    appendFileSync(this.at(".gitignore"), ignored, { mode: FILE_MODE });
    makeFolders(this.at("traces"), FOLDER_MODE);
    for (const [key, value] of inputs)
      writeWhole(this.at(`inputs/${key}.json`), JSON.stringify({ version: FORMAT_VERSION, inputs: value }));
    const journal = this.#openJournal(plan, []);
    // Last, so that a folder with a plan has all that the plan names.
    writeWhole(this.at(PLAN), this.redact(planText(plan)));
    this.#reserve.fill();
    return journal;
  }

  #openJournal(plan: RunPlan, earlier: Iterable<JournalEntry>): OpenJournal {
    const parts = { path: this.at(JOURNAL), plan, redact: this.redact, reserve: this.#reserve };
    this.#journal = new OpenJournal(parts, earlier);
    return this.#journal;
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

function planText(plan: RunPlan): string {
  return `${JSON.stringify(plan, null, 2)}\n`;
}
