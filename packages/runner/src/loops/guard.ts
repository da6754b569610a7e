import { setImmediate } from "node:timers/promises";
import { type EpisodeOptions, IncompleteError, interruptionOf, merged, type TraceSink, timerMs } from "@are-sim/core";
import { DEFAULTS } from "@are-sim/core/defaults";
import { LIMIT_MS, type Silence, SLOTS, SPARED_SIGNALS } from "./protocol.ts";

/** Code that has been ended because it never yielded. */
interface Loop extends Silence {
  code: string;
}

interface Guard {
  seconds: number;
  abort: AbortController;
  /** Loops that it lived through, one of which may have been its own. */
  loops: Loop[];
}

/** The work in this process that may run a user's code. */
class Guards {
  readonly shared: Int32Array = new Int32Array(new SharedArrayBuffer(SLOTS * Int32Array.BYTES_PER_ELEMENT));
  areOn = false;
  /** How many times this thread has heard Ctrl-C. */
  interrupts = 0;
  maxLoopSeconds = Number.POSITIVE_INFINITY;
  #latestSeconds = DEFAULTS.timeoutSeconds;
  readonly #open = new Set<Guard>();
  /** The one that has shown life since the event loop last turned. Code that runs now is its code. */
  #acting: Guard | undefined;

  /** Code can outlive the work that started it, and is then held to the latest limit. */
  get longestLimitMs(): number {
    const limit = [...this.#open].reduce((longest, { seconds }) => Math.max(longest, seconds), this.#latestSeconds);
    return 1000 * Math.min(limit, this.maxLoopSeconds);
  }

  async run<Result>(options: EpisodeOptions, work: (options: EpisodeOptions) => Promise<Result>): Promise<Result> {
    const { signal, sink, timeoutSeconds: seconds = DEFAULTS.timeoutSeconds } = options;
    const guard: Guard = { seconds, abort: new AbortController(), loops: [] };
    // A loop is ended with all on its stack and all promises that are due, so it must share neither with the caller.
    await setImmediate();
    const forward = (): void => guard.abort.abort(signal?.reason);
    signal?.addEventListener("abort", forward);
    if (signal?.aborted) forward();
    this.#open.add(guard);
    this.#latestSeconds = seconds;
    this.#shareLimit();
    this.#noteLife(guard);
    const watchedSink: TraceSink = {
      write: (record) => {
        this.#noteLife(guard);
        sink?.write(record);
      },
      flush: () => sink?.flush?.(),
    };
    const holdUps = (): { ms: number; cause: string }[] =>
      guard.loops.map(({ code, ms }) => ({ ms, cause: `${code} never yielded` }));
    const hasUnheardInterrupt = this.#hasUnheardInterrupt;
    try {
      return await work(
        merged(options, { signal: guard.abort.signal, sink: watchedSink, holdUps, hasUnheardInterrupt }),
      );
    } finally {
      this.#open.delete(guard);
      this.#shareLimit();
      signal?.removeEventListener("abort", forward);
    }
  }

  /** The others get the time back. If it is not known whose loop it was, its own time limit ends that one. */
  noteLoop(loop: Loop): void {
    for (const { loops } of this.#open) loops.push(loop);
    const culprit = this.#open.size === 1 ? [...this.#open][0] : this.#acting;
    if (culprit) process.nextTick(() => this.#end(culprit, loop));
  }

  /** The code whose program was killed has already returned, and no verdict may rest on what it got. */
  noteKill(loop: Loop): void {
    for (const { loops } of this.#open) loops.push(loop);
    for (const suspect of this.#acting ? [this.#acting] : this.#open) this.#end(suspect, loop);
  }

  #end({ seconds, abort }: Guard, { code, wasInterrupted }: Loop): void {
    const limit = Math.min(seconds, this.maxLoopSeconds);
    const why = wasInterrupted ? "the run was interrupted" : `the time limit of ${limit} s ran out`;
    abort.abort(new IncompleteError(`${why}: ${code} never yielded`));
  }

  readonly #hasUnheardInterrupt = async (): Promise<boolean> => {
    const heard = this.interrupts;
    // Node takes in signals once in each turn of the event loop, and the first of these may end this very turn.
    await setImmediate();
    await setImmediate();
    return this.interrupts > heard;
  };

  #shareLimit(): void {
    Atomics.store(this.shared, LIMIT_MS, this.#open.size > 0 ? Math.ceil(timerMs(this.longestLimitMs / 1000)) : 0);
  }

  #noteLife(guard: Guard): void {
    if (!this.#acting) process.nextTick(this.#forgetActing);
    this.#acting = guard;
  }

  readonly #forgetActing = (): void => {
    this.#acting = undefined;
  };
}

export const guards = new Guards();

/** For a process whose episodes wait for a person, and so have limits far longer than any of their code needs. */
export function endLoopsAfter(seconds: number): void {
  guards.maxLoopSeconds = seconds;
}

/** For a process that finishes its episodes after one signal. */
export function endLoopsOnSecondSignal(): void {
  Atomics.store(guards.shared, SPARED_SIGNALS, 1);
}

/** Plays an episode so that, once `watchForLoops` has been called, a loop in its code can be ended. */
export function guarded<Result>(
  options: EpisodeOptions,
  play: (options: EpisodeOptions) => Promise<Result>,
): Promise<Result> {
  return guards.areOn ? guards.run(options, play) : play(options);
}

/** Gives a time limit to a user's code that runs outside any episode. It rejects if that runs out, or on an interrupt. */
export function withinLimit<Result>(
  limit: Pick<EpisodeOptions, "signal" | "timeoutSeconds">,
  work: () => Promise<Result>,
): Promise<Result> {
  return guarded(limit, ({ signal, timeoutSeconds = DEFAULTS.timeoutSeconds }) => {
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
  });
}
