import { AreError, IncompleteError } from "../errors.ts";
import type { EpisodeOptions } from "./options.ts";

/** setTimeout fires at once for anything longer. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export function timerMs(seconds: number): number {
  return Math.min(seconds * 1000, MAX_TIMER_MS);
}

/** Why work ends whose signal has aborted. */
export function interruptionOf(signal: AbortSignal | undefined): AreError {
  return signal?.reason instanceof AreError ? signal.reason : new IncompleteError("the run was interrupted");
}

/** An episode's limit in real time. */
export class Deadline {
  readonly #holdUps: EpisodeOptions["holdUps"];
  readonly #expire: (seconds: number, holdUp: string | undefined) => void;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(holdUps: EpisodeOptions["holdUps"], expire: (seconds: number, holdUp: string | undefined) => void) {
    this.#holdUps = holdUps;
    this.#expire = expire;
  }

  set(seconds: number): void {
    const due = performance.now() + seconds * 1000 - this.#heldUpMs();
    let heldUpMs = this.#heldUpMs();
    const check = (): void => {
      const owedMs = this.#heldUpMs() === heldUpMs ? 0 : due + this.#heldUpMs() - performance.now();
      heldUpMs = this.#heldUpMs();
      if (owedMs > 0) this.#timer = setTimeout(check, timerMs(owedMs / 1000));
      else this.#expire(seconds, this.#holdUps?.().at(-1)?.cause);
    };
    this.clear();
    this.#timer = setTimeout(check, timerMs(seconds));
  }

  clear(): void {
    clearTimeout(this.#timer);
  }

  #heldUpMs(): number {
    return this.#holdUps?.().reduce((sum, { ms }) => sum + ms, 0) ?? 0;
  }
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
