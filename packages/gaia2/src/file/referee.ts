import type { Environment, Json, ValidationContext, Verdict } from "@are-sim/core";
import type { EpisodeRow } from "@are-sim/runner";
import type { OraclePlan } from "../verifier/oracle-graph.ts";
import { verifyWrites } from "../verifier/verify-writes.ts";
import { plannedCallsOf, startTimeOf } from "./calls.ts";
import type { AreFile } from "./schema.ts";

const NO_ORACLE = "the file has no oracle events to judge by";

/** A file's events as the verifier takes them, or `undefined` if it has no oracle. */
export function oraclePlanOf(file: AreFile, calls = plannedCallsOf(file)): OraclePlan | undefined {
  if (!file.events.some(({ event_type }) => event_type === "AGENT")) return undefined;
  const events = calls.map(({ id, type, app, tool, args, parents, delay, time, isAbsolute, comparator }) => ({
    ...{ id, type, app, tool, args, parents, delay, comparator, mayFail: false },
    time: isAbsolute ? time : undefined,
  }));
  return { startTime: startTimeOf(file), events };
}

/** Whether an episode stopped before its agent had done. One that only lacked a judge at its end did not. */
export function wasCutShort({ status, details }: Pick<EpisodeRow, "status" | "details">): boolean {
  return status === "error" || (status === "incomplete" && !(details as { ranToEnd?: true } | undefined)?.ranToEnd);
}

/** Judges one episode, and remembers which of the agent's calls stand for the oracle's. */
export class Referee {
  readonly #plan: OraclePlan | undefined;
  readonly #results = new Map<string, Json | undefined>();

  constructor(plan: OraclePlan | undefined, duration: number) {
    this.#plan = plan && { ...plan, endTime: plan.startTime + duration };
  }

  async judgeTurn(turn: number, env: Environment, context: ValidationContext): Promise<Verdict> {
    if (!this.#plan) return { success: true };
    const verdict = await verifyWrites(env, context, { plan: this.#plan, turn });
    const { matches = {} } = (verdict.details ?? {}) as { matches?: Record<string, string> };
    const results = new Map(env.events.map(({ id, result }) => [id, result]));
    for (const [oracleId, callId] of Object.entries(matches)) this.#results.set(oracleId, results.get(callId));
    return verdict;
  }

  async judgeEpisode(env: Environment, context: ValidationContext): Promise<Verdict> {
    const verdict = this.#plan
      ? await verifyWrites(env, context, { plan: this.#plan })
      : { success: null, rationale: NO_ORACLE };
    return verdict.success === null ? { ...verdict, details: { ranToEnd: true } } : verdict;
  }

  standInResult(oracleId: string): Json | undefined {
    return this.#results.get(oracleId);
  }
}
