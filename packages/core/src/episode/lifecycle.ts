import { type Actor, cancel, createActor, fromPromise, raise, setup } from "xstate";
import { DEFAULTS } from "../defaults.ts";
import type { Phase } from "../emitter.ts";
import { IncompleteError, messageOf, type SetupError } from "../errors.ts";
import { type Ending, endingOfError } from "./ending.ts";
import type { EpisodeSetup } from "./options.ts";
import { interruptionOf, timerMs } from "./real-time.ts";

/** How long a stopped agent gets to end its processes and say what it spent, and a chore gets after an interrupt. */
const GRACE_MS = 1500;
const MAX_CHORE_SECONDS = 30;

type PlayingPhase = "preparing" | "running" | "judging";
export type Chore = () => unknown;

/** What the lifecycle asks of an episode. */
export interface EpisodeWork extends Record<PlayingPhase, () => Promise<void>> {
  announce(phase: Phase): void;
  warn(message: string): void;
  /** Gets what the work of a phase threw. */
  halt(error: unknown): void;
  /** The episode is over, so its signal aborts. */
  conclude(ending: Ending | SetupError): void;
  /** Whether it has been concluded. */
  readonly isOver: boolean;
  /** The name of a model or a tool that has yet to answer. */
  readonly awaited: string | undefined;
  /** The agent, until it has returned. */
  readonly agentRun: Promise<unknown> | undefined;
  /** All that must be closed. */
  readonly chores: readonly Chore[];
}

type Limits = Pick<EpisodeSetup, "signal" | "timeoutSeconds" | "judgingSeconds">;

/** One episode's pass through the machine. */
interface Pass {
  work: EpisodeWork;
  limits: Limits;
  choresDone: number;
  resolve(): void;
  reject(error: unknown): void;
}

/** It is changed in place: an `assign` copies the whole snapshot, and old snapshots would keep their episodes alive. */
interface Context {
  pass: Pass;
}

type TimeUp = { type: "time up"; seconds: number };
type Event = { type: "next" | "interrupt" } | { type: "end"; ending: Ending | SetupError } | TimeUp;

/** What an idle actor holds, where nothing reads it. */
const NO_PASS = {} as Pass;

/** Each way out of play goes to the first part of cleaning up that has something to do. */
const STOP = [
  { guard: "isAgentRunning", target: "cleaning up.winding down", actions: ["stopClock", "stop"] },
  { guard: "hasChores", target: "cleaning up.doing a chore", actions: ["stopClock", "stop"] },
  { target: "idle", actions: ["stopClock", "stop", "finish"] },
] as const;
const WAYS_OUT = { end: STOP, interrupt: STOP, "time up": STOP } as const;
const GIVE_UP = { target: "#between", actions: "warnOfDelay" } as const;

const machine = setup({
  types: {} as { context: Context; events: Event },
  actors: {
    waitFor: fromPromise<unknown, EpisodeWork["agentRun"]>(async ({ input }) => input),
    perform: fromPromise<unknown, Chore>(({ input }) => Promise.resolve().then(input)),
  },
  guards: {
    isAgentRunning: ({ context: { pass } }) => pass.work.agentRun !== undefined,
    hasChores: ({ context: { pass } }) => pass.work.chores.length > pass.choresDone,
    hasOwnJudgingTime: ({ context: { pass } }) => pass.limits.judgingSeconds !== undefined,
  },
  delays: {
    choreLimit({ context }) {
      const { signal, timeoutSeconds = MAX_CHORE_SECONDS } = context.pass.limits;
      return signal?.aborted ? GRACE_MS : Math.max(GRACE_MS, Math.min(timeoutSeconds, MAX_CHORE_SECONDS) * 1000);
    },
  },
  actions: {
    startClock: raise((_, seconds: number): TimeUp => ({ type: "time up", seconds }), {
      id: "clock",
      delay: (_, seconds) => timerMs(seconds),
    }),
    stopClock: cancel("clock"),
    begin({ context, self }, phase: PlayingPhase) {
      context.pass.work.announce(phase);
      void playPhase(context.pass.work, phase, self);
    },
    stop({ context: { pass }, event, self }) {
      const ending = endingAfter(event, self.getSnapshot().value as PlayingPhase, pass);
      pass.work.announce("cleaning up");
      pass.work.conclude(ending);
    },
    countChore: ({ context }) => void context.pass.choresDone++,
    warnOfDelay: ({ context }) => warn(context, "dispose(), or the closing of an app, did not end in time"),
    finish: ({ context }) => context.pass.resolve(),
  },
}).createMachine({
  context: () => ({ pass: NO_PASS }),
  initial: "idle",
  // Every episode pays for the steps from idle to judging and back, so those states are flat and invoke nothing.
  states: {
    idle: {
      id: "idle",
      on: {
        next: {
          target: "preparing",
          actions: {
            type: "startClock",
            params: ({ context }) => context.pass.limits.timeoutSeconds ?? DEFAULTS.timeoutSeconds,
          },
        },
      },
    },
    preparing: { entry: { type: "begin", params: "preparing" }, on: { ...WAYS_OUT, next: "running" } },
    running: {
      entry: { type: "begin", params: "running" },
      on: {
        ...WAYS_OUT,
        next: [
          {
            guard: "hasOwnJudgingTime",
            target: "judging",
            actions: [
              "stopClock",
              { type: "startClock", params: ({ context }) => context.pass.limits.judgingSeconds as number },
            ],
          },
          { target: "judging" },
        ],
      },
    },
    judging: { entry: { type: "begin", params: "judging" }, on: WAYS_OUT },
    // A failure here is only a warning, since the verdict stands.
    "cleaning up": {
      initial: "winding down",
      states: {
        "winding down": {
          invoke: {
            src: "waitFor",
            input: ({ context }) => context.pass.work.agentRun,
            onDone: "between",
            onError: "between",
          },
          after: { [GRACE_MS]: "between" },
        },
        between: {
          id: "between",
          always: [
            { guard: "hasChores", target: "doing a chore" },
            { target: "#idle", actions: "finish" },
          ],
        },
        "doing a chore": {
          invoke: {
            src: "perform",
            input: ({ context: { pass } }) => pass.work.chores[pass.choresDone] as Chore,
            onDone: "between",
            onError: { target: "between", actions: ({ context, event }) => warn(context, event.error) },
          },
          exit: "countChore",
          after: { choreLimit: GIVE_UP },
          initial: "patient",
          states: { patient: { on: { interrupt: "hurried" } }, hurried: { after: { [GRACE_MS]: GIVE_UP } } },
        },
      },
    },
  },
});

async function playPhase(work: EpisodeWork, phase: PlayingPhase, actor: { send(event: Event): void }): Promise<void> {
  // Not inside the transition: the actor would hold back an "end" that the scenario's code brings about.
  await undefined;
  try {
    if (!work.isOver) await work[phase]();
    if (!work.isOver) actor.send({ type: "next" });
  } catch (error) {
    work.halt(error);
  }
}

function warn({ pass }: Context, cause: unknown): void {
  pass.work.warn(`cleaning up failed: ${messageOf(cause)}`);
}

function endingAfter(event: Event, phase: PlayingPhase, { work, limits }: Pass): Ending | SetupError {
  if (event.type === "end") return event.ending;
  if (event.type !== "time up") return endingOfError(interruptionOf(limits.signal));
  const why = work.awaited ? `, waiting for ${work.awaited}` : "";
  return endingOfError(new IncompleteError(`the time limit of ${event.seconds} s ran out while ${phase}${why}`));
}

/** Making an actor takes as long as a short episode does, so one that has finished serves the next. */
const idleActors: Actor<typeof machine>[] = [];

function startActor(): Actor<typeof machine> {
  const actor = createActor(machine);
  const { context } = actor.getSnapshot();
  actor.subscribe({ error: (error) => context.pass.reject(error) });
  return actor.start();
}

/** Takes an episode through its phases. A verdict, a crash, the time limit and an interrupt race, and the first wins. */
export class Lifecycle {
  readonly #work: EpisodeWork;
  readonly #limits: Limits;
  /** Only while it is this episode's, so that code which outlives the episode cannot end another. */
  #actor: Actor<typeof machine> | undefined;

  constructor(work: EpisodeWork, limits: Limits) {
    this.#work = work;
    this.#limits = limits;
  }

  /** Resolves once the episode is concluded and cleaned up. */
  async run(): Promise<void> {
    const actor = idleActors.pop() ?? startActor();
    const { context } = actor.getSnapshot();
    const { signal } = this.#limits;
    const interrupt = (): void => actor.send({ type: "interrupt" });
    this.#actor = actor;
    signal?.addEventListener("abort", interrupt);
    try {
      await new Promise<void>((resolve, reject) => {
        context.pass = { work: this.#work, limits: this.#limits, choresDone: 0, resolve, reject };
        actor.send({ type: "next" });
        if (signal?.aborted && !this.#work.isOver) interrupt();
      });
    } finally {
      signal?.removeEventListener("abort", interrupt);
      this.#actor = undefined;
    }
    context.pass = NO_PASS;
    idleActors.push(actor);
  }

  end(ending: Ending | SetupError): void {
    this.#actor?.send({ type: "end", ending });
  }
}
