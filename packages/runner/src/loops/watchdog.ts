// A thread that can end code on the main thread which never yields. The inspector is the one way in: V8 runs its
// commands between two steps of any loop. No port is opened.
import { writeSync } from "node:fs";
import { Session } from "node:inspector";
import { createRequire } from "node:module";
import { parentPort, workerData } from "node:worker_threads";
import { awaitedProgram } from "./awaited-program.ts";
import {
  ANSWER,
  ANSWERS,
  BEAT,
  BEAT_MS,
  type ChildNews,
  HOOKS,
  type Hooks,
  LAST_WORD,
  LIMIT_MS,
  SIGNALS,
  type Silence,
  SPARED_SIGNALS,
  UNNAMED_CHILDREN,
  WARN_AFTER_MS,
} from "./protocol.ts";

const ROUND_MS = 2 * BEAT_MS;
const ASK_AFTER_MS = 1000;
/** One answer may come from a long call into the system that has just returned. */
const ANSWERS_TO_STOP = 2;
/** How long a call gets to return by itself, as one to a slow disk would, before the whole process is given up. */
const GRACE_MS = { afterLimit: 30_000, afterSignal: 5000 };

const shared: Int32Array = workerData;
const session = new Session();
const children = new Set<number>();
let silence = silenceAt(-1);
let signals = 0;

/** Its time is counted in rounds, since the clock goes on while the machine sleeps. */
function silenceAt(beat: number): Silence & { beat: number; stops: number; askedAtMs?: number; startedAt: number } {
  return { beat, ms: 0, wasInterrupted: false, stops: 0, startedAt: Date.now() };
}

function round(): void {
  const answer = Atomics.exchange(shared, ANSWER, ANSWERS.none);
  if (hasYielded()) return;
  silence.ms += ROUND_MS;
  if (answer !== ANSWERS.none) silence.askedAtMs = undefined;
  if (answer === ANSWERS.wait) silence.stops = 0;
  if (answer === ANSWERS.stop && ++silence.stops === ANSWERS_TO_STOP) stop([]);
  else if (silence.askedAtMs !== undefined) noteBlocked(silence.ms - silence.askedAtMs);
  else if (silence.ms >= ASK_AFTER_MS) {
    silence.askedAtMs = silence.ms;
    call("ask");
  }
}

function hasYielded(): boolean {
  const beat = Atomics.load(shared, BEAT);
  if (beat === silence.beat) return false;
  silence = silenceAt(beat);
  return true;
}

/** No answer has come, so the main thread is in a call into the system, where V8 cannot reach it. */
function noteBlocked(unansweredMs: number): void {
  const limitMs = Atomics.load(shared, LIMIT_MS);
  if (limitMs === 0) return;
  if (unansweredMs === WARN_AFTER_MS - ASK_AFTER_MS)
    say(
      `warning: a blocking call has not returned for ${WARN_AFTER_MS / 1000} s; its time limit or Ctrl-C will end it`,
    );
  if (unansweredMs < ASK_AFTER_MS || !(silence.wasInterrupted || silence.ms >= limitMs)) return;
  const bystanders = { pids: children, unnamed: Atomics.load(shared, UNNAMED_CHILDREN) };
  const program = awaitedProgram(Date.now() - silence.startedAt, bystanders);
  if (Atomics.load(shared, ANSWER) === ANSWERS.none) stop(program);
}

/** The main thread is held in its hook meanwhile, so the code that it named is the code that ends. */
function stop(program: readonly number[]): void {
  silence.hasKilled = program.length > 0;
  call("beforeStop", () => {
    for (const pid of program) unlessItFails(() => process.kill(pid, "SIGKILL"));
    const graceMs = silence.wasInterrupted ? GRACE_MS.afterSignal : GRACE_MS.afterLimit;
    if (Atomics.wait(shared, LAST_WORD, ANSWERS.none, graceMs) === "timed-out") giveUp();
    if (Atomics.load(shared, LAST_WORD) === ANSWERS.stop) session.post("Runtime.terminateExecution");
    Atomics.store(shared, LAST_WORD, ANSWERS.none);
    Atomics.notify(shared, LAST_WORD);
  });
  silence = silenceAt(silence.beat);
}

/** The session ends at once: with one open, Node says at its exit that it waits for a debugger. */
function call(hook: keyof Hooks, meanwhile?: () => void): void {
  session.connectToMainThread();
  const expression = `globalThis[Symbol.for("${HOOKS}")].${hook}(${JSON.stringify(silence)})`;
  session.post("Runtime.evaluate", { expression });
  meanwhile?.();
  session.disconnect();
}

/** Only the main thread could choose an exit code. */
function giveUp(): void {
  say("error: a blocking call never returned, so this process is killed. The verdicts so far are in the run folder.");
  process.kill(process.pid, "SIGKILL");
}

/** This thread's `process.stderr` goes through the main one. */
function say(line: string): void {
  unlessItFails(() => writeSync(2, `${line}\n`));
}

/** A process may have just ended, and a pipe been closed. */
function unlessItFails(act: () => void): void {
  try {
    act();
  } catch {}
}

// Node gives signals to the main thread alone, and has no public way for another to hear them too.
try {
  process.on("newListener", createRequire(import.meta.url)("internal/process/signal").startListeningIfSignal);
} catch {
  say("warning: on this Node, code that never yields is ended by its time limit, but not by Ctrl-C or SIGTERM");
}
for (const name of SIGNALS)
  process.on(name, () => {
    // The silence may have begun since the last round, and the next must not take that for a sign of life.
    hasYielded();
    silence.wasInterrupted = ++signals > Atomics.load(shared, SPARED_SIGNALS);
  });
parentPort?.on("message", ({ pid, isAlive }: ChildNews) => (isAlive ? children.add(pid) : children.delete(pid)));
setInterval(round, ROUND_MS);
parentPort?.postMessage("ready");
