// A thread that can end code on the main thread which never yields. The inspector is the one way in: V8 runs its
// commands between two steps of any loop. No port is opened.
import { Session } from "node:inspector";
import { runInThisContext } from "node:vm";
import { parentPort, workerData } from "node:worker_threads";
import { ANSWER, ANSWERS, BEAT, BEAT_MS, HOOKS, type Hooks } from "./protocol.ts";

const ROUND_MS = 2 * BEAT_MS;
const ASK_AFTER_MS = 1000;
/** One answer may come from a long call into the system that has just returned. */
const ANSWERS_TO_STOP = 2;

const shared: Int32Array = workerData;
const neverChanged = new Int32Array(new SharedArrayBuffer(4));
let silence = silenceAt(-1);
let isAsking = false;
const session = new Session();

/** The session ends at once: with one open, Node says at its exit that it waits for a debugger. */
function call(hook: keyof Hooks): void {
  session.connectToMainThread();
  const expression = `globalThis[Symbol.for("${HOOKS}")].${hook}(${silence.ms}, ${silence.wasInterrupted})`;
  session.post("Runtime.evaluate", { expression });
  if (hook === "beforeStop") stopIfConfirmed();
  session.disconnect();
}

/** The main thread is held in its hook meanwhile, so the code that it named is the code that ends. */
function stopIfConfirmed(): void {
  Atomics.wait(shared, ANSWER, ANSWERS.none);
  if (Atomics.load(shared, ANSWER) === ANSWERS.stop) session.post("Runtime.terminateExecution");
  Atomics.store(shared, ANSWER, ANSWERS.none);
  Atomics.notify(shared, ANSWER);
}

function round(): void {
  Atomics.wait(neverChanged, 0, 0, ROUND_MS);
  const answer = Atomics.exchange(shared, ANSWER, ANSWERS.none);
  const beat = Atomics.load(shared, BEAT);
  if (answer !== ANSWERS.none) isAsking = false;
  if (beat !== silence.beat) {
    silence = silenceAt(beat);
    isAsking = false;
    return;
  }
  silence.ms += ROUND_MS;
  if (answer === ANSWERS.wait) silence.stops = 0;
  if (answer === ANSWERS.stop && ++silence.stops === ANSWERS_TO_STOP) {
    call("beforeStop");
    silence = silenceAt(beat);
  } else if (!isAsking && silence.ms >= ASK_AFTER_MS) {
    isAsking = true;
    call("ask");
  }
}

/** Its time is counted in rounds, since the clock goes on while the machine sleeps. */
function silenceAt(beat: number): { beat: number; ms: number; wasInterrupted: boolean; stops: number } {
  return { beat, ms: 0, wasInterrupted: false, stops: 0 };
}

/** While `work` runs, Ctrl-C comes to this thread in place of the main one, and ends the innermost such work. */
function takingInterrupts(work: () => void): void {
  Object.assign(globalThis, { work });
  runInThisContext("work()", { breakOnSigint: true });
}

// The outer one keeps the signal here between two of the inner.
takingInterrupts(() => {
  parentPort?.postMessage("ready");
  for (;;) {
    try {
      takingInterrupts(() => {
        for (;;) round();
      });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_INTERRUPTED") throw error;
      session.disconnect();
      // The loop may have begun since the last round, and the next must not take that for a sign of life.
      const beat = Atomics.load(shared, BEAT);
      silence = { ...(beat === silence.beat ? silence : silenceAt(beat)), wasInterrupted: true };
      parentPort?.postMessage("SIGINT");
    }
  }
});
