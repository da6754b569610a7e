import { once } from "node:events";
import { constants } from "node:os";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { messageOf } from "@are-sim/core";
import { guards } from "./guard.ts";
import { nameChildren } from "./name-children.ts";
import { ANSWER, ANSWERS, BEAT, BEAT_MS, HOOKS, type Hooks, LAST_WORD, SIGNALS, WARN_AFTER_MS } from "./protocol.ts";

const MAX_HOLD_MS = 5000;
const PROGRAM_CALL = "a call to a program";
/** With the number of a signal added, the exit code that a shell reports for it. */
const SIGNALLED = 128;

/**
 * From now on, guarded work that never yields is ended by its time limit and by a signal. That takes a thread, so a
 * command calls this only when it loads a user's code. `script` is the built watchdog.ts, beside all our other code.
 */
export async function watchForLoops(script: URL, warn: (message: string) => void): Promise<void> {
  const { shared } = guards;
  // The command in bin/ awaits all our work, so it shows on the stack of that work.
  const ownFolders = [".", "../bin/"].map((folder) => fileURLToPath(new URL(folder, script)));
  let warnedAtBeat: number | undefined;
  const hooks: Hooks = {
    ask({ ms: silentMs, wasInterrupted }) {
      const found = runningCode(ownFolders);
      const isDue = wasInterrupted || silentMs >= guards.longestLimitMs;
      Atomics.store(shared, ANSWER, found && isDue ? ANSWERS.stop : ANSWERS.wait);
      if (!found || silentMs < WARN_AFTER_MS || warnedAtBeat === shared[BEAT]) return;
      warnedAtBeat = shared[BEAT];
      warn(`${found} has not yielded for ${Math.round(silentMs / 1000)} s; its time limit or Ctrl-C will end it`);
    },
    beforeStop(silence) {
      // Slow code may have returned since it was last asked about, and ours have taken its place.
      const found = runningCode(ownFolders, silence.hasKilled ? PROGRAM_CALL : undefined);
      if (found) guards.noteLoop({ code: found, ...silence });
      else if (silence.hasKilled) guards.noteKill({ code: PROGRAM_CALL, ...silence });
      Atomics.store(shared, LAST_WORD, found ? ANSWERS.stop : ANSWERS.wait);
      Atomics.notify(shared, LAST_WORD);
      Atomics.wait(shared, LAST_WORD, ANSWERS.stop, MAX_HOLD_MS);
    },
  };
  Object.assign(globalThis, { [Symbol.for(HOOKS)]: hooks });
  setInterval(() => Atomics.add(shared, BEAT, 1), BEAT_MS).unref();
  // Once the watchdog listens for a signal, that no longer ends the process by itself.
  for (const name of SIGNALS)
    process.on(name, () => {
      if (name === "SIGINT") guards.interrupts++;
      if (process.listenerCount(name) === 1) process.exit(SIGNALLED + constants.signals[name]);
    });

  const watchdog = new Worker(script, {
    workerData: shared,
    execArgv: ["--expose-internals"],
    env: { PATH: process.env.PATH },
  });
  nameChildren(watchdog, shared);
  try {
    await once(watchdog, "message");
  } catch (error) {
    return warn(`code that never yields cannot be stopped: ${messageOf(error)}`);
  }
  watchdog.unref();
  guards.areOn = true;
}

/** Names what a hook has broken into. `undefined` if that is are-sim's own work, which must never be ended. */
function runningCode(ownFolders: readonly string[], placeless = "a chain of promises"): string | undefined {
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
  return places.every(({ isWaiting }) => isWaiting) ? placeless : undefined;
}
