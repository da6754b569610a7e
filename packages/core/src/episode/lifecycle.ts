import { createMachine, initialTransition, type SnapshotFrom, transition } from "xstate";
import type { Conclusion } from "./conclusion.ts";

type Step = "start" | "judge" | "conclude";
type Snapshot = SnapshotFrom<typeof machine>;

const machine = createMachine({
  initial: "preparing",
  states: {
    preparing: { on: { start: "running", conclude: "concluded" } },
    running: { on: { judge: "judging", conclude: "concluded" } },
    judging: { on: { conclude: "concluded" } },
    concluded: { type: "final" },
  },
});
const [INITIAL] = initialTransition(machine);

/** The machine has no context, so each transition is worked out once. Afresh, they were half of a short episode. */
const transitions = new Map<Snapshot, Partial<Record<Step, Snapshot>>>();

/** The phases of an episode. A verdict, a crash, a timeout and Ctrl-C can race to end one, and the first is final. */
export class Lifecycle {
  #snapshot: Snapshot = INITIAL;
  #resolve!: (conclusion: Conclusion) => void;
  readonly conclusion = new Promise<Conclusion>((resolve) => {
    this.#resolve = resolve;
  });

  get phase(): string {
    return String(this.#snapshot.value);
  }

  /** Returns whether the step was possible in this phase. */
  send(step: Step): boolean {
    const from = this.#snapshot;
    if (from.status === "done") return false;
    const known = transitions.get(from) ?? {};
    known[step] ??= transition(machine, from, { type: step })[0];
    transitions.set(from, known);
    this.#snapshot = known[step];
    return this.#snapshot !== from;
  }

  conclude(conclusion: Conclusion): boolean {
    const isFirst = this.send("conclude");
    if (isFirst) this.#resolve(conclusion);
    return isFirst;
  }
}
