import { addUsage } from "@are-sim/core/model";
import type { Step } from "../../src/api.ts";

/** The steps that spent something. An outside agent may report a request's input first, and the rest with its reply. */
export function callsIn(steps: readonly Step[]): Step[] {
  const calls: Step[] = [];
  const unanswered = new Map<string | undefined, Step>();
  for (const step of steps) {
    const { kind, actor, usage, pricing } = step;
    if (!usage) continue;
    const isPart = kind === "usage" && pricing === undefined;
    const begun = isPart && usage.requests > 0 ? unanswered.get(actor) : undefined;
    const call = { ...step };
    if (begun?.usage) begun.usage = addUsage(begun.usage, usage);
    else calls.push(call);
    if (isPart && usage.requests === 0) unanswered.set(actor, call);
    else unanswered.delete(actor);
  }
  return calls;
}
