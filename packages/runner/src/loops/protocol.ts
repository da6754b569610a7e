/** The slots of the memory that the main thread shares with its watchdog. */
export const BEAT = 0;
export const ANSWER = 1;
export const SLOTS = 2;

/** What the main thread says when it is asked about its silence. */
export const ANSWERS = { none: 0, wait: 1, stop: 2 };

export const BEAT_MS = 100;

/** The name, in the global registry of symbols, under which the watchdog finds the main thread's `Hooks`. */
export const HOOKS = "are-sim.loops";

/** They run in the midst of the code that does not yield. */
export interface Hooks {
  ask(silentMs: number, wasInterrupted: boolean): void;
  /** The last thing to run before that code is ended, if it still answers `stop`. It waits until that is taken. */
  beforeStop(silentMs: number, wasInterrupted: boolean): void;
}
