import { AsyncLocalStorage, createHook } from "node:async_hooks";
import { AgentStopped, AreError, messageOf } from "@are-sim/core";
import { type Marker, writeMarker } from "./protocol.ts";

/** The piece of work on whose behalf code runs, however many timers and promises lie between. */
export interface Owner extends Marker {
  /** Code of its own has done something that would have ended the process. */
  onStray(error: AreError): void;
  /** The process turns from its code to another's, or back. */
  onLeave?(): void;
  onEnter?(): void;
}

/** `null` for the passing of messages, which always returns, and so is not worth a mark. */
const owners = new AsyncLocalStorage<Owner | null | undefined>();
const NOBODY: Marker = { key: 0 };
let marked: Marker & Partial<Owner> = NOBODY;

export function runAs<Result>(owner: Owner | undefined, work: () => Result): Result {
  return owners.run(owner, () => {
    mark(owner ?? NOBODY);
    return work();
  });
}

/** What `work` sets up runs unmarked, so it must reach a user's code only through `runAs` or a promise. */
export function runUnmarked<Result>(work: () => Result): Result {
  return owners.run(null, work);
}

/** A part of an owner's work, such as its tools, with an `onEnter` and an `onLeave` of its own. */
export function partOf(owner: Owner, hooks: Required<Pick<Owner, "onEnter" | "onLeave">>): Owner {
  return Object.assign(Object.create(owner), hooks);
}

/** Call it from the owner's own code. The hooks are called only for what `work` leaves to run later. */
export function runAsPart<Result>(part: Owner, work: () => Result): Result {
  return owners.run(part, work);
}

export function currentOwner(): Owner | undefined {
  return owners.getStore() ?? undefined;
}

/** Call it when the owner that is running has moved on to another phase or tool. */
export function mark(marker: Marker & Partial<Owner>): void {
  turnTo(marker);
  writeMarker(marker);
}

function turnTo(marker: Marker & Partial<Owner>): void {
  if (marker === marked) return;
  marked.onLeave?.();
  marker.onEnter?.();
  marked = marker;
}

/** From now on, what would end this process ends only its owner's work. `onOwnerless` runs before a real exit. */
export function containStrays(onOwnerless: (message: string) => void): void {
  const exit = process.exit.bind(process);
  const reported = new WeakSet<object>();
  const report = (what: string, cause: unknown): AreError => {
    const error = new AreError(what, { cause });
    const owner = owners.getStore();
    if (owner) owner.onStray(error);
    else {
      onOwnerless(what);
      exit(1);
    }
    reported.add(error);
    return error;
  };
  const onError = (what: string) => (cause: unknown) => {
    // An action that outlives its agent is refused, which is no fault.
    if (cause instanceof AgentStopped) return;
    if (!reported.has(cause as object)) report(`${what}: ${messageOf(cause)}`, cause);
  };
  process.on("uncaughtException", onError("code that nothing awaits threw"));
  process.on("unhandledRejection", onError("a promise that nothing awaits was rejected"));
  process.exit = (code) => {
    // Thrown too, since the code after the call does not expect to run.
    throw report(`process.exit(${code ?? ""}) was called`, new Error("called here"));
  };
  createHook({
    before() {
      const owner = owners.getStore();
      if (owner === null) return;
      const next = owner ?? NOBODY;
      // An owner and its parts have one marker.
      if (next.key === marked.key) turnTo(next);
      else mark(next);
    },
  }).enable();
}
