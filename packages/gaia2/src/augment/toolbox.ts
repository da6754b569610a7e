import type { AgentHandle, CallOptions, CallOutcome, ToolDescription } from "@are-sim/core";

/** A tool as the agent is shown it, and what a call to it does. */
export interface Offer {
  app: string;
  tool: ToolDescription;
  isReply: boolean;
  call(args: unknown, options?: CallOptions): Promise<CallOutcome>;
}

/** A handle whose only tools are `offers`. The calls that get through are logged under their true names. */
export function withOffers(handle: AgentHandle, offers: readonly Offer[]): AgentHandle {
  const byName = new Map(offers.map((offer) => [offer.tool.name, offer]));
  return overriding(handle, {
    tools: offers.map(({ tool }) => tool),
    isReplyTool: (name) => byName.get(name)?.isReply ?? false,
    call: (name, args, options) =>
      byName.get(name)?.call(args, options) ??
      turnDown(handle, name, `there is no tool "${name}"; the tools are ${[...byName.keys()].join(", ")}`),
  });
}

export function overriding(handle: AgentHandle, own: Partial<AgentHandle>): AgentHandle {
  return new Proxy(handle, { get: (target, key: keyof AgentHandle) => own[key] ?? target[key] });
}

/** Answers a call that never reaches the world. It is a note in the trace, and no event. */
export async function turnDown(handle: AgentHandle, tool: string, error: string): Promise<CallOutcome> {
  // Like any call, it waits for its turn and finds out if the episode is over.
  await handle.fork([]);
  handle.record("call turned down", { tool, error });
  return { error };
}
