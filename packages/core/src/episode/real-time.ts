import { AreError, IncompleteError } from "../errors.ts";

/** setTimeout fires at once for anything longer. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export function timerMs(seconds: number): number {
  return Math.min(seconds * 1000, MAX_TIMER_MS);
}

/** Why work ends whose signal has aborted. */
export function interruptionOf(signal: AbortSignal | undefined): AreError {
  return signal?.reason instanceof AreError ? signal.reason : new IncompleteError("the run was interrupted");
}
