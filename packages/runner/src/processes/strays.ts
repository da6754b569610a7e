import { AsyncLocalStorage, createHook } from "node:async_hooks";
import { AreError, messageOf } from "@are-sim/core";
import { type Marker, writeMarker } from "./protocol.ts";

/** The piece of work on whose behalf code runs, however many timers and promises lie between. */
export interface Owner extends Marker {
  /** Code of its own has done something that would have ended the process. */
  onStray(error: AreError): void;
  /** The process turns from its code to another's, or back. */
  onLeave?(): void;
  onEnter?(): void;
}

const owners = new AsyncLocalStorage<Owner>();
const NOBODY: Marker = { key: 0 };
let marked: Marker & Partial<Owner> = NOBODY;

export function runAs<Result>(owner: Owner, work: () => Result): Result {
  return owners.run(owner, () => {
    mark(owner);
    return work();
  });
}

export function currentOwner(): Owner | undefined {
  return owners.getStore();
}

/** Call it when the owner that is running has moved on to another phase or tool. */
export function mark(marker: Marker & Partial<Owner>): void {
  if (marker !== marked) {
    marked.onLeave?.();
    marker.onEnter?.();
  }
  marked = marker;
  writeMarker(marker);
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
      const owner = owners.getStore() ?? NOBODY;
      if (owner !== marked) mark(owner);
    },
  }).enable();
}
