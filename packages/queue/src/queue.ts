import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  statSync,
  utimesSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { messageOf, SetupError } from "@are-sim/core";
import type { RunContext, RunSettings } from "@are-sim/runner";
import { Claim } from "./folder/claim.ts";
import { freeStem } from "./folder/free-name.ts";
import { Inbox, NOTE_SUFFIX, readNote } from "./folder/inbox.ts";
import { THIS_PROCESS } from "./folder/owner.ts";
import { type Places, placesOf } from "./places.ts";
import { requireAgent } from "./readiness.ts";
import { summaryOf } from "./results/done-note.ts";
import { Services } from "./services.ts";
import { type Progress, type Workplace, workOn } from "./worker.ts";

export interface QueueOptions {
  settings: RunSettings;
  /** How long a note must lie unchanged before it is run. */
  settleSeconds: number;
  onStart: Workplace["onStart"];
  onFinish(name: string, finished: Extract<Progress, { kind: "finished" }>): void;
}

/** Folder events do not arrive from network shares or for an owner's death, so the folder is listed instead. */
const POLL_MS = 250;
/** This many errors in a row look like an outage, which must not fail every note that waits. */
const MAX_ERRORS_IN_A_ROW = 3;
const PAUSE_MINUTES = 10;

/** Works through the notes in the queue's folder. Any number of processes may share one. */
export class Queue {
  readonly places: Places;
  readonly #options: QueueOptions;
  readonly #workplace: Workplace;
  #errorsInARow = 0;

  constructor(options: QueueOptions, context: RunContext) {
    const places = placesOf(context.env);
    requireFolders(places);
    const inbox = new Inbox(places.queue, options.settleSeconds);
    this.places = places;
    this.#options = options;
    this.#workplace = { ...options, places, inbox, context, services: new Services(places, context.env) };
  }

  /** Works until nothing is left for this process, or on just the notes given. Returns why, if it had to stop early. */
  async drain(tasks?: readonly string[]): Promise<string | undefined> {
    const { context, settings, inbox } = this.#workplace;
    if (!tasks && this.#waiting().length === 0) return undefined;
    requireAgent(settings, context.env);
    const only = tasks?.map((task) => findNote(task, this.places)).map((path) => this.#admit(path));
    const names = (): string[] => this.#waiting().filter((name) => only?.includes(name) ?? true);
    while (!context.signal.aborted) {
      const isSettling = names().some((name) => inbox.isBeingWritten(name));
      const { taken, hold } = await this.#pass(names());
      if (hold) return hold;
      if (taken === 0 && !isSettling)
        return only && names().length > 0 ? `another process is working on ${names().join(", ")}` : undefined;
      if (taken === 0) await this.#pause(POLL_MS);
    }
    return "it was interrupted";
  }

  /** Works until the signal aborts. */
  async watch(onReady: () => void): Promise<void> {
    const { context, settings } = this.#workplace;
    requireAgent(settings, context.env);
    onReady();
    while (!context.signal.aborted) {
      const { taken, hold } = await this.#pass(this.#waiting());
      if (hold) context.observer.onWarning(`pausing for ${PAUSE_MINUTES} minutes: ${hold}`);
      if (hold || taken === 0) await this.#pause(hold ? PAUSE_MINUTES * 60_000 : POLL_MS);
    }
  }

  /** Work that was begun comes first. An empty note is one that has yet to be written. */
  #waiting(): string[] {
    const { queue } = this.places;
    const isEmpty = (name: string): boolean => readNote(join(queue, name))?.task?.prompt === "";
    return [...new Set([...Claim.namesIn(queue), ...this.#workplace.inbox.names()])].filter((name) => !isEmpty(name));
  }

  async #pass(names: string[]): Promise<{ taken: number; hold: string | undefined }> {
    const { context, settings, inbox } = this.#workplace;
    const remaining = names.values();
    let taken = 0;
    let hold: string | undefined;
    const lane = async (): Promise<void> => {
      for (const name of remaining) {
        await setImmediate();
        if (hold || context.signal.aborted) return;
        const claim = inbox.isBeingWritten(name) ? undefined : await Claim.take(this.places.queue, name);
        if (!claim) continue;
        taken++;
        const reason = await this.#report(name, await workOn(name, claim, this.#workplace));
        hold ??= reason;
      }
    };
    await Promise.all(Array.from({ length: Math.min(settings.limits.concurrency, names.length) }, lane));
    return { taken, hold };
  }

  /** Returns a reason if no more notes should be taken for now. */
  async #report(name: string, progress: Progress): Promise<string | undefined> {
    if (progress.kind !== "finished") return progress.kind === "unavailable" ? progress.reason : undefined;
    this.#options.onFinish(name, progress);
    await this.#notify(`${name}: ${summaryOf(progress.account)}`);
    this.#errorsInARow = progress.account.ending === "error" ? this.#errorsInARow + 1 : 0;
    return this.#errorsInARow >= MAX_ERRORS_IN_A_ROW
      ? `${this.#errorsInARow} tasks in a row ended in an error`
      : undefined;
  }

  async #notify(text: string): Promise<void> {
    const { services, context } = this.#workplace;
    await services.notify(text).catch((error) => context.observer.onWarning(messageOf(error)));
  }

  #pause(milliseconds: number): Promise<void> {
    return sleep(milliseconds, undefined, { signal: this.#workplace.context.signal }).catch(() => {});
  }

  /** Returns the note's name in the queue. One from elsewhere is copied in, and the original stays. */
  #admit(path: string): string {
    const { queue } = this.places;
    if (readNote(path)?.task?.prompt === "") throw new SetupError(`${path} holds no task`);
    if (realpathSync(dirname(path)) === realpathSync(queue) && this.#workplace.inbox.names().includes(basename(path)))
      return basename(path);
    const draft = join(queue, `.${THIS_PROCESS}`);
    copyFileSync(path, draft);
    // The copy is whole, so it need not settle.
    utimesSync(draft, 0, 0);
    const name = `${freeStem(basename(path).replace(/^\.+/, ""), (stem) => !existsSync(join(queue, `${stem}.md`)))}.md`;
    renameSync(draft, join(queue, name));
    return name;
  }
}

/** `given` is a name in the queue, or a path. */
export function findNote(given: string, { queue }: Places): string {
  const inQueue = given.includes("/") ? [] : [join(queue, NOTE_SUFFIX.test(given) ? given : `${given}.md`)];
  const path = [...inQueue, given].find((each) => statSync(each, { throwIfNoEntry: false })?.isFile());
  if (!path) throw new SetupError(`there is no note ${given}, here or in ${queue}`);
  return path;
}

/** A missing notes folder is more likely a wrong working folder or an unmounted disk than a wish for a new one. */
function requireFolders({ notes, queue }: Places): void {
  if (!existsSync(notes) && !existsSync(queue))
    throw new SetupError(`there is no notes folder ${notes}; make it, or set NOTES_DIR`);
  try {
    mkdirSync(queue, { recursive: true });
    accessSync(queue, constants.W_OK);
  } catch (cause) {
    throw new SetupError(`cannot use the queue's folder ${queue}: ${messageOf(cause)}`, { cause });
  }
}
