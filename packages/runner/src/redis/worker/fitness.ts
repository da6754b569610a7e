import { CUSTOM_ADDRESS } from "@are-sim/agents";
import { SetupError } from "@are-sim/core";
import type { Cast } from "../../cast.ts";
import type { RunPlan } from "../../plan.ts";
import type { Manifest } from "../protocol.ts";

/** What a worker was started with. A run may choose among these, and can add nothing to them. */
export interface Permits {
  agents: readonly string[];
  endpoints: readonly string[];
  judgeEndpoints: readonly string[];
}

/** Before anything is made from the plan, since an agent's name may hold a path or a command. */
export function requirePermits({ subjects, endpoint, judgeEndpoint }: RunPlan, permits: Permits): void {
  const foreign = subjects.find(({ agent }) => agent.includes(":") && !permits.agents.includes(agent));
  if (foreign) throw new SetupError(`it was not started with -a ${foreign.agent}`);
  requireEndpoint(endpoint, permits.endpoints, "--endpoint");
  // A suite's judge is reached at its agent's address.
  requireEndpoint(judgeEndpoint, [...permits.judgeEndpoints, ...permits.endpoints], "--judge_endpoint");
}

export function requireEndpoint(wanted: string | undefined, permitted: readonly string[], flag: string): void {
  if (wanted === undefined || permitted.some((each) => each.replace(/\/+$/, "") === wanted.replace(/\/+$/, ""))) return;
  throw new SetupError(`it was not started with ${flag} ${wanted}`);
}

/** A worker may reach a provider through a gateway of its own, but must not send it what was meant for another address. */
export function requireIdentities({ plan: { identities = {} }, redirected = [] }: Manifest, cast: Cast): void {
  const stray = redirected.find((player) => !cast.redirected?.includes(player));
  if (stray)
    throw new SetupError(`${stray} is to run ${CUSTOM_ADDRESS}, and there it would run at its provider's address`);
  const manifestIn = (identity: string): string | undefined => identity.split(" with ")[1];
  for (const [subject, wanted = ""] of Object.entries(identities)) {
    const own = cast.identities?.[subject] ?? "";
    const leavesAddress = wanted.startsWith(CUSTOM_ADDRESS) && !own.startsWith(CUSTOM_ADDRESS);
    if (leavesAddress || manifestIn(wanted) !== manifestIn(own))
      throw new SetupError(`${subject} is to run ${wanted}, and there it would run ${own}`);
  }
}
