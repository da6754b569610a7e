import { assign, createActor, fromPromise, type StateValue, setup, toPromise } from "xstate";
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
  /** The name of a model or a tool that has yet to answer. */
  readonly awaited: string | undefined;
  /** The agent, until it has returned. */
  readonly agentRun: Promise<unknown> | undefined;
  /** All that must be closed. */
  readonly chores: readonly Chore[];
}

interface Input {
  work: EpisodeWork;
  options: Pick<EpisodeSetup, "signal" | "timeoutSeconds" | "judgingSeconds">;
}

interface Context extends Input {
  limitSeconds: number;
  /** Once this is set, the episode is over. */
  ending: Ending | SetupError | undefined;
  choresDone: number;
}

type Event = { type: "next" | "interrupt" } | { type: "end"; ending: Ending | SetupError };

/** Each way out of play stores the ending, and goes to the first part of cleaning up that has something to do. */
const STOP = [
  { guard: "isAgentRunning", target: "cleaning up.winding down", actions: ["storeEnding", "stop"] },
  { guard: "hasChores", target: "cleaning up.doing a chore", actions: ["storeEnding", "stop"] },
  { target: "done", actions: ["storeEnding", "stop"] },
] as const;
const GIVE_UP = { target: "#between", actions: "warnOfDelay" } as const;

const machine = setup({
  types: {} as { context: Context; input: Input; events: Event },
  actors: {
    waitFor: fromPromise<unknown, EpisodeWork["agentRun"]>(async ({ input }) => input),
    perform: fromPromise<unknown, Chore>(({ input }) => Promise.resolve().then(input)),
  },
  guards: {
    isAgentRunning: ({ context }) => context.work.agentRun !== undefined,
    hasChores: ({ context }) => context.work.chores.length > context.choresDone,
  },
  delays: {
    timeLimit: ({ context }) => timerMs(context.limitSeconds),
    choreLimit({ context }) {
      const { signal, timeoutSeconds = MAX_CHORE_SECONDS } = context.options;
      return signal?.aborted ? GRACE_MS : Math.max(GRACE_MS, Math.min(timeoutSeconds, MAX_CHORE_SECONDS) * 1000);
    },
  },
  actions: {
    begin({ context: { work }, self }, phase: PlayingPhase) {
      const isOver = (): boolean => self.getSnapshot().context.ending !== undefined;
      work.announce(phase);
      // Not inside this transition: the actor would hold back an "end" that the scenario's code brings about.
      Promise.resolve()
        .then(async () => {
          if (!isOver()) await work[phase]();
          if (!isOver()) self.send({ type: "next" });
        })
        .catch((error) => work.halt(error));
    },
    storeEnding: assign({
      ending({ context, event, self }) {
        if (event.type === "end") return event.ending;
        if (event.type === "interrupt") return endingOfError(interruptionOf(context.options.signal));
        return timeOut(context, self.getSnapshot().value);
      },
    }),
    stop({ context: { work, ending } }) {
      work.announce("cleaning up");
      work.conclude(ending as Ending | SetupError);
    },
    warnOfDelay: ({ context }) => warn(context, "dispose(), or the closing of an app, did not end in time"),
  },
}).createMachine({
  context: ({ input: { work, options } }) => ({
    work,
    options,
    limitSeconds: options.timeoutSeconds ?? DEFAULTS.timeoutSeconds,
    ending: undefined,
    choresDone: 0,
  }),
  initial: "playing",
  states: {
    playing: {
      initial: "preparing",
      states: {
        preparing: { entry: { type: "begin", params: "preparing" }, on: { next: "running" } },
        running: { entry: { type: "begin", params: "running" } },
        judging: { entry: { type: "begin", params: "judging" } },
      },
      on: {
        next: [
          { guard: ({ context }) => context.options.judgingSeconds === undefined, target: ".judging" },
          // Entering again restarts the time limit.
          {
            target: ".judging",
            reenter: true,
            actions: assign({ limitSeconds: ({ context }) => context.options.judgingSeconds as number }),
          },
        ],
        end: STOP,
        interrupt: STOP,
      },
      after: { timeLimit: STOP },
    },
    // A failure here is only a warning, since the verdict stands.
    "cleaning up": {
      initial: "winding down",
      states: {
        "winding down": {
          invoke: {
            src: "waitFor",
            input: ({ context }) => context.work.agentRun,
            onDone: "between",
            onError: "between",
          },
          after: { [GRACE_MS]: "between" },
        },
        between: { id: "between", always: [{ guard: "hasChores", target: "doing a chore" }, { target: "#done" }] },
        "doing a chore": {
          invoke: {
            src: "perform",
            input: ({ context }) => context.work.chores[context.choresDone] as Chore,
            onDone: "between",
            onError: { target: "between", actions: ({ context, event }) => warn(context, event.error) },
          },
          exit: assign({ choresDone: ({ context }) => context.choresDone + 1 }),
          after: { choreLimit: GIVE_UP },
          initial: "patient",
          states: { patient: { on: { interrupt: "hurried" } }, hurried: { after: { [GRACE_MS]: GIVE_UP } } },
        },
      },
    },
    done: { id: "done", type: "final" },
  },
});

function warn({ work }: Context, cause: unknown): void {
  work.warn(`cleaning up failed: ${messageOf(cause)}`);
}

function timeOut({ limitSeconds, work: { awaited } }: Context, state: StateValue): Ending {
  const phase = (state as { playing: PlayingPhase }).playing;
  const why = awaited ? `, waiting for ${awaited}` : "";
  return endingOfError(new IncompleteError(`the time limit of ${limitSeconds} s ran out while ${phase}${why}`));
}

/** Takes an episode through its phases. A verdict, a crash, the time limit and an interrupt race, and the first wins. */
export class Lifecycle {
  readonly #actor;

  constructor(work: EpisodeWork, options: Input["options"]) {
    this.#actor = createActor(machine, { input: { work, options } });
  }

  get isOver(): boolean {
    return this.#actor.getSnapshot().context.ending !== undefined;
  }

  /** Resolves to how the episode ended, once it is cleaned up. */
  async run(): Promise<Ending | SetupError> {
    const actor = this.#actor;
    const { signal } = actor.getSnapshot().context.options;
    const interrupt = (): void => actor.send({ type: "interrupt" });
    signal?.addEventListener("abort", interrupt);
    if (signal?.aborted) interrupt();
    try {
      await toPromise(actor.start());
    } finally {
      signal?.removeEventListener("abort", interrupt);
    }
    return actor.getSnapshot().context.ending as Ending | SetupError;
  }

  end(ending: Ending | SetupError): void {
    if (!this.isOver) this.#actor.send({ type: "end", ending });
  }
}
