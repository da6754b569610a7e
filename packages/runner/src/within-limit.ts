import { IncompleteError, interruptionOf, timerMs } from "@are-sim/core";

/** Gives a time limit to a user's code that runs outside any episode. It rejects if that runs out, or on an interrupt. */
export function withinLimit<Result>(
  { signal, timeoutSeconds }: { signal?: AbortSignal; timeoutSeconds: number },
  work: () => Result | Promise<Result>,
): Promise<Result> {
  let cleanUp = (): void => {};
  return new Promise<Result>((resolve, reject) => {
    const stop = (): void => reject(interruptionOf(signal));
    const timeOut = (): void => reject(new IncompleteError(`the time limit of ${timeoutSeconds} s ran out`));
    const timer = setTimeout(timeOut, timerMs(timeoutSeconds));
    signal?.addEventListener("abort", stop);
    cleanUp = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
    };
    if (signal?.aborted) stop();
    else Promise.resolve().then(work).then(resolve, reject);
  }).finally(() => cleanUp());
}
