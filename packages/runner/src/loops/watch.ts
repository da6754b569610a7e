import { once } from "node:events";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { messageOf } from "@are-sim/core";
import { guards } from "./guard.ts";
import { ANSWER, ANSWERS, BEAT, BEAT_MS, HOOKS, type Hooks, SLOTS } from "./protocol.ts";

const WARN_AFTER_MS = 10_000;
const MAX_HOLD_MS = 5000;
const INTERRUPTED = 130;

/**
 * From now on, guarded work that never yields is ended by its time limit and by Ctrl-C. That takes a thread, so a
 * command calls this only when it loads a user's code. `script` is the built watchdog.ts, beside all our other code.
 */
export async function watchForLoops(script: URL, warn: (message: string) => void): Promise<void> {
  const shared = new Int32Array(new SharedArrayBuffer(SLOTS * Int32Array.BYTES_PER_ELEMENT));
  // The command in bin/ awaits all our work, so it shows on the stack of that work.
  const ownFolders = [".", "../bin/"].map((folder) => fileURLToPath(new URL(folder, script)));
  let warnedAtBeat: number | undefined;
  const hooks: Hooks = {
    ask(silentMs, wasInterrupted) {
      const found = runningCode(ownFolders);
      const isDue = wasInterrupted || silentMs >= guards.longestLimitMs;
      Atomics.store(shared, ANSWER, found && isDue ? ANSWERS.stop : ANSWERS.wait);
      if (!found || silentMs < WARN_AFTER_MS || warnedAtBeat === shared[BEAT]) return;
      warnedAtBeat = shared[BEAT];
      warn(`${found} has not yielded for ${Math.round(silentMs / 1000)} s; its time limit or Ctrl-C will end it`);
    },
    beforeStop(silentMs, wasInterrupted) {
      // Slow code may have returned since it was last asked about, and ours have taken its place.
      const found = runningCode(ownFolders);
      if (found) guards.noteLoop({ code: found, silentMs, wasInterrupted });
      Atomics.store(shared, ANSWER, found ? ANSWERS.stop : ANSWERS.wait);
      Atomics.notify(shared, ANSWER);
      Atomics.wait(shared, ANSWER, ANSWERS.stop, MAX_HOLD_MS);
    },
  };
  Object.assign(globalThis, { [Symbol.for(HOOKS)]: hooks });
  setInterval(() => Atomics.add(shared, BEAT, 1), BEAT_MS).unref();
  // Node takes the signal back when it gets its first listener, so that must come before the watchdog.
  process.on("SIGINT", () => process.listenerCount("SIGINT") === 1 && process.exit(INTERRUPTED));

  const watchdog = new Worker(script, { workerData: shared, execArgv: [], env: {} });
  try {
    await once(watchdog, "message");
  } catch (error) {
    return warn(`code that never yields cannot be stopped: ${messageOf(error)}`);
  }
  watchdog.on("message", () => process.emit("SIGINT", "SIGINT")).unref();
  guards.areOn = true;
}

/** Names what a hook has broken into. `undefined` if that is are-sim's own work, which must never be ended. */
function runningCode(ownFolders: readonly string[]): string | undefined {
  // No user's code has run yet. The frames of the loader that is being set up would pass for some.
  if (!guards.areOn) return undefined;
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: undefined, stackTraceLimit: 200 });
  const frames = String(new Error().stack).split("\n");
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const below = frames.slice(frames.findIndex((frame) => /at <anonymous>:1:\d+$/.test(frame)) + 1);
  const places = below.flatMap((frame) => {
    const [, place, line] = /(?:\(|at (?:async )?)((?:file:\/\/)?\/.*):(\d+):\d+\)?$/.exec(frame) ?? [];
    return place
      ? { path: place.startsWith("file:") ? fileURLToPath(place) : place, line, isWaiting: frame.includes("at async ") }
      : [];
  });
  const others = places.filter(({ path }) => !ownFolders.some((folder) => path.startsWith(folder)));
  const place = others.find(({ path }) => !path.includes("node_modules")) ?? others[0];
  if (place) return `the code at ${relative("", place.path)}:${place.line}`;
  // An endless chain of promises is often caught between two of them.
  return places.every(({ isWaiting }) => isWaiting) ? "a chain of promises" : undefined;
}
