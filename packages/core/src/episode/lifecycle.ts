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
  /** Aborts the episode's signal. */
  abort(): void;
  /** The name of a model or a tool that has yet to answer. */
  readonly awaited: string | undefined;
  /** The agent, until it has returned. */
  readonly agentRun: Promise<unknown> | undefined;
  /** What is left to close. */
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
  chores: readonly Chore[];
}

type Event = { type: "next" | "interrupt" } | { type: "end"; ending: Ending | SetupError };

const CHORE_IS_LATE = { target: "#next chore", actions: "warnOfLateChore" } as const;

const machine = setup({
  types: {} as { context: Context; input: Input; events: Event },
  actors: { waitFor: fromPromise<unknown, Chore>(({ input }) => Promise.resolve().then(input)) },
  delays: {
    timeLimit: ({ context }) => timerMs(context.limitSeconds),
    choreLimit: ({ context: { options } }) =>
      options.signal?.aborted
        ? GRACE_MS
        : Math.max(GRACE_MS, Math.min(options.timeoutSeconds ?? MAX_CHORE_SECONDS, MAX_CHORE_SECONDS) * 1000),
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
    warnOfLateChore: ({ context }) =>
      context.work.warn("cleaning up failed: dispose(), or the closing of an app, did not end in time"),
  },
}).createMachine({
  context: ({ input: { work, options } }) => ({
    work,
    options,
    limitSeconds: options.timeoutSeconds ?? DEFAULTS.timeoutSeconds,
    ending: undefined,
    chores: [],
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
        end: { target: "cleaning up", actions: assign({ ending: ({ event }) => event.ending }) },
        interrupt: {
          target: "cleaning up",
          actions: assign({ ending: ({ context }) => endingOfError(interruptionOf(context.options.signal)) }),
        },
      },
      after: {
        timeLimit: {
          target: "cleaning up",
          actions: assign({ ending: ({ context, self }) => timeOut(context, self.getSnapshot().value) }),
        },
      },
    },
    "cleaning up": {
      entry: [
        assign({ chores: ({ context }) => context.work.chores }),
        ({ context: { work } }) => {
          work.announce("cleaning up");
          work.abort();
        },
      ],
      initial: "winding down",
      states: {
        "winding down": {
          always: { guard: ({ context }) => !context.work.agentRun, target: "next chore" },
          invoke: {
            src: "waitFor",
            input:
              ({ context }) =>
              () =>
                context.work.agentRun,
            onDone: "next chore",
            onError: "next chore",
          },
          after: { [GRACE_MS]: "next chore" },
        },
        "next chore": {
          id: "next chore",
          always: [{ guard: ({ context }) => context.chores.length > 0, target: "doing a chore" }, { target: "#done" }],
        },
        // A failure here is only a warning, since the verdict stands.
        "doing a chore": {
          invoke: {
            src: "waitFor",
            input: ({ context }) => context.chores[0] as Chore,
            onDone: "next chore",
            onError: {
              target: "next chore",
              actions: ({ context, event }) => context.work.warn(`cleaning up failed: ${messageOf(event.error)}`),
            },
          },
          exit: assign({ chores: ({ context }) => context.chores.slice(1) }),
          after: { choreLimit: CHORE_IS_LATE },
          initial: "patient",
          states: { patient: { on: { interrupt: "hurried" } }, hurried: { after: { [GRACE_MS]: CHORE_IS_LATE } } },
        },
      },
    },
    done: { id: "done", type: "final" },
  },
});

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
