import { closeSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { SetupError } from "@are-sim/core";
import { FILE_MODE } from "./private-files.ts";

/** A lock is empty for a moment after it is made. One that stays so was left by a crash. */
const UNSIGNED_MS = 5000;
const RETRY_MS = 10;

/**
 * Keeps two processes from working on one thing, which `what` names. It waits up to `patienceMs` for a process that
 * has it, takes over from one that has died, and returns the function that lets go.
 */
export function takeLock(path: string, what: string, patienceMs = 0): () => void {
  const deadline = performance.now() + patienceMs;
  while (!create(path)) {
    const holder = holderOf(path);
    if (holder === "dead") clearDead(path, what);
    else if (typeof holder === "number" && performance.now() >= deadline)
      throw new SetupError(`process ${holder} is working on ${what}; if that is not so, delete ${path}`);
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
  }
  return () => {
    try {
      rmSync(path, { force: true });
    } catch {
      // On a disk that has turned read-only it stays, and the next process takes it over.
    }
  };
}

export function isAlive(pid: number): boolean {
  // In a container, a new process often gets the id of the one that was killed.
  if (!(pid > 0) || pid === process.pid) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** False if there is one already. */
function create(path: string): boolean {
  const descriptor = unless("EEXIST", () => openSync(path, "wx", FILE_MODE));
  if (descriptor === undefined) return false;
  try {
    writeFileSync(descriptor, String(process.pid));
    return true;
  } catch (error) {
    rmSync(path);
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** `undefined` if it is just being made or removed. */
function holderOf(path: string): number | "dead" | undefined {
  return unless("ENOENT", () => {
    const signature = readFileSync(path, "utf8");
    if (signature === "") return Math.abs(Date.now() - statSync(path).mtimeMs) > UNSIGNED_MS ? "dead" : undefined;
    if (isAlive(Number(signature))) return Number(signature);
    // Its holder may have let go and ended since, and another process taken it.
    return readFileSync(path, "utf8") === signature ? "dead" : undefined;
  });
}

/** Under a lock of its own, or the slower of two processes would remove the lock that the faster has just made. */
function clearDead(path: string, what: string): void {
  const letGo = takeLock(`${path}.takeover`, what, UNSIGNED_MS);
  try {
    if (holderOf(path) === "dead") rmSync(path, { force: true });
  } finally {
    letGo();
  }
}

function unless<Value>(code: string, act: () => Value): Value | undefined {
  try {
    return act();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === code) return undefined;
    throw error;
  }
}
