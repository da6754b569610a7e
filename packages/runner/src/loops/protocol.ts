/** The slots of the memory that the main thread shares with its watchdog. */
export const BEAT = 0;
export const ANSWER = 1;
export const LAST_WORD = 2;
/** How long a user's code may hold up the process, or 0 while there is none to run. */
export const LIMIT_MS = 3;
/** How many signals do not interrupt that code. */
export const SPARED_SIGNALS = 4;
/** How many children the main thread has started since it last yielded, apart from one that it waits for. */
export const UNNAMED_CHILDREN = 5;
export const SLOTS = 6;

/** What the main thread says when it is asked about its silence. */
export const ANSWERS = { none: 0, wait: 1, stop: 2 };

export const BEAT_MS = 100;
export const WARN_AFTER_MS = 10_000;
export const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** The name, in the global registry of symbols, under which the watchdog finds the main thread's `Hooks`. */
export const HOOKS = "are-sim.loops";

/** The one kind of message that the watchdog gets. */
export interface ChildNews {
  pid: number;
  isAlive: boolean;
}

/** A time for which the main thread has not yielded. */
export interface Silence {
  ms: number;
  wasInterrupted: boolean;
  /** The watchdog has killed the program that it was waiting for. */
  hasKilled?: boolean;
}

/** They run in the midst of the code that does not yield. */
export interface Hooks {
  ask(silence: Silence): void;
  /** The last thing to run before that code is ended, if its last word is `stop`. It waits until that is taken. */
  beforeStop(silence: Silence): void;
}
