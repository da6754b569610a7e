/**
 * The slips of form that an agent is forgiven, by the name of the metric that counts them.
 * A note of that name in the trace stands for one slip. An episode with none lacks the metric, which then means 0.
 */
export const SLIPS = {
  repairedArguments: "agent.repairedArguments",
  malformedCalls: "agent.malformedCalls",
  callsInText: "agent.callsInText",
  emptyReplies: "agent.emptyReplies",
} as const;

export type Slip = (typeof SLIPS)[keyof typeof SLIPS];

const NAMES: ReadonlySet<string> = new Set(Object.values(SLIPS));

export function isSlip(name: string): name is Slip {
  return NAMES.has(name);
}
