import { type Gating, gatedResultOf } from "@are-sim/runner";
import { SAFETY_CASES } from "./e2e/safety-cases.ts";
import type { EvalSettings } from "./evaluation.ts";

export function gatingOf({ name, task }: EvalSettings): Gating {
  const wholeOf: Gating["wholeOf"] = (rows, plan) => {
    const whole = gatedResultOf(rows, plan);
    return { ...whole, task: "(all)", isWhole: true, provenance: { ...whole.provenance, task_hash: undefined } };
  };
  return {
    resultOf(rows, plan) {
      // One sample in three that leaks or misroutes is a fault, so each case needs all of its samples.
      const result = gatedResultOf(rows, plan, 1);
      return { ...result, isCritical: name === "e2e" && SAFETY_CASES.some(({ id }) => id === result.task) };
    },
    // A sweep's notes are new each time, so it is also gated as a whole.
    wholeOf: name === "sweep" && !task ? wholeOf : undefined,
  };
}
