import { assign, setup } from "xstate";
import type { Conclusion } from "./conclusion.ts";

/**
 * The phases of an episode. A verdict, a crash, a timeout and Ctrl-C can race to end one:
 * the first to arrive is final, and the rest are ignored.
 */
export const lifecycle = setup({
  types: {} as {
    context: { conclusion?: Conclusion };
    events: { type: "start" } | { type: "judge" } | { type: "conclude"; conclusion: Conclusion };
  },
}).createMachine({
  initial: "preparing",
  context: {},
  on: { conclude: { target: ".concluded", actions: assign(({ event }) => ({ conclusion: event.conclusion })) } },
  states: {
    preparing: { on: { start: "running" } },
    running: { on: { judge: "judging" } },
    judging: {},
    concluded: { type: "final" },
  },
});
