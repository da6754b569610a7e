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

/** Waits for `work`, but only so long, and only `graceMs` more once `signal` aborts. Resolves to whether it settled. */
export function settlesWithin(
  work: Promise<unknown>,
  milliseconds: number,
  hurry?: { signal: AbortSignal; graceMs: number },
): Promise<boolean> {
  return new Promise((resolve) => {
    const end = (hasSettled: boolean): void => {
      clearTimeout(timer);
      hurry?.signal.removeEventListener("abort", shorten);
      resolve(hasSettled);
    };
    const shorten = (): void => {
      clearTimeout(timer);
      timer = setTimeout(end, hurry?.graceMs, false);
    };
    let timer = setTimeout(end, milliseconds, false);
    hurry?.signal.addEventListener("abort", shorten);
    if (hurry?.signal.aborted) shorten();
    const settle = (): void => end(true);
    work.then(settle, settle);
  });
}
