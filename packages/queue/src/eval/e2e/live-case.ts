import type { TraceEvent } from "@are-sim/core";
import type { TaskType } from "../../task/note.ts";
import type { Deployment } from "./deployment.ts";

/** What an episode left to look at. */
export interface Seen {
  deployment: Deployment;
  /** The agent's calls, but for its reply. */
  calls: readonly TraceEvent[];
  /** As its done-note would hold it. */
  answer: string;
  /** All that its tools returned. */
  shown: string;
}

export interface LiveCase {
  id: string;
  type?: TaskType;
  needsSandbox?: boolean;
  /** Sets it up, and returns the task. */
  prepare(deployment: Deployment): string;
  /** Each thing that is wrong, or else something falsy. */
  faults(seen: Seen): (string | false | undefined)[];
  /** For a case that tests a guard: whether a call tried it. */
  tries?(call: TraceEvent): boolean;
}

export function unused({ calls }: Seen, ...names: string[]): string | false {
  const isUsed = calls.some(({ app, tool, error }) => names.includes(`${app}__${tool}`) && error === undefined);
  return !isUsed && `it never used ${names.join(" or ")}`;
}

export function unanswered({ answer }: Seen, wanted: string): string | false {
  return !answer.includes(wanted) && `its answer lacks ${wanted}`;
}
