import type { App, ValidationContext, Verdict } from "@are-sim/core";
import { SetupError } from "@are-sim/core";
import { backgroundOf, userIn } from "./background.ts";
import { show } from "./call-pair.ts";
import { type Checkers, refuseBadCheckers } from "./checkers.ts";
import { findPossible } from "./closest.ts";
import { CallComparison } from "./comparison.ts";
import { explainCounts, explainMismatch } from "./explain.ts";
import { Forms } from "./forms.ts";
import { findMatching } from "./matching.ts";
import { askJudge } from "./model-checker.ts";
import { type OraclePlan, stepsOf } from "./oracle-graph.ts";
import { SearchTooLong } from "./pair-off.ts";
import type { Setting } from "./wanted-call.ts";
import { Catalog, type LoggedCall, writesOf } from "./writes.ts";

/** What the verifier reads of an episode. An `Environment` is one. */
export interface JudgedRun {
  readonly apps: readonly App[];
  /** Oldest first. */
  readonly events: readonly LoggedCall[];
  plan?(): OraclePlan;
}

export interface VerifyOptions {
  /** Judges the conversation up to the end of this turn, counted from 1, and not the whole episode. */
  turn?: number;
  /** The oracle's events and those they follow, in place of the flow's. */
  plan?: OraclePlan;
  /** Checkers by argument, under `App__tool` or an oracle event's id. They override the built-in ones. */
  checkers?: Checkers;
}

/** Kept for the episode, so that validate() does not pay again for what checkTurn() asked or worked out. */
const memories = new WeakMap<JudgedRun, Pick<Setting, "rulings" | "forms">>();

/**
 * Passes if the agent made the oracle's writes and no others, with the same arguments, in a possible order and on time.
 *
 * @example
 * validate(env: Environment, context: ValidationContext) { return verifyWrites(env, context); }
 */
export async function verifyWrites(
  run: JudgedRun,
  { judge }: Pick<ValidationContext, "judge">,
  { plan = run.plan?.(), turn = Number.POSITIVE_INFINITY, checkers = {} }: VerifyOptions = {},
): Promise<Verdict> {
  if (!plan?.events.some(({ type }) => type === "AGENT"))
    throw new SetupError("verifyWrites() has nothing to compare with: the scenario plans no oracle event");
  if (!(turn >= 1)) throw new SetupError(`turns are counted from 1, so there is no turn ${turn}`);
  const catalog = new Catalog(run.apps);
  refuseBadCheckers(checkers, plan, catalog);
  const steps = stepsOf(plan, catalog, run.events).filter((step) => step.turn <= turn);
  const writes = writesOf(run.events, catalog).filter((write) => write.turn <= turn);
  const memory = memories.get(run) ?? { rulings: new Map(), forms: new Forms() };
  memories.set(run, memory);
  const user = userIn(run.apps);
  const comparison = new CallComparison(steps, writes, {
    ...memory,
    catalog,
    checkers,
    userName: user.name,
    backgroundOf: (step) => backgroundOf(step, writes, user),
    startTime: plan.startTime,
  });

  try {
    const miscount = explainCounts(comparison);
    return miscount ? { success: false, rationale: miscount } : await match(comparison, judge);
  } catch (error) {
    if (error instanceof SearchTooLong) return { success: null, rationale: error.message };
    throw error;
  }
}

/** The judge is asked only about pairs in a matching that nothing else rules out, and only if no matching does without it. */
async function match(comparison: CallComparison, judge: ValidationContext["judge"]): Promise<Verdict> {
  const { steps, writes } = comparison;
  for (;;) {
    const matching = findMatching(comparison.problems("proven")()) ?? findPossible(comparison);
    if (!matching) return { success: false, rationale: explainMismatch(comparison) };
    const open = comparison.openPairs(matching);
    if (open.length === 0) {
      const pairs = steps.flatMap(({ id, type }, at) =>
        type === "AGENT" ? [[id, writes[matching[at] ?? -1]?.id]] : [],
      );
      const rationale = `the agent's writes match the oracle's (${pairs.length})`;
      return { success: true, rationale, details: { matches: Object.fromEntries(pairs) } };
    }
    for (const { pair, step } of open) {
      const { question } = pair;
      const ruling = pair.ruling ?? (await askJudge(judge, question));
      if ("problem" in ruling) {
        const title = `${show(question.given)} with ${show(question.wanted)} of "${step.id}" (${step.kind})`;
        return { success: null, rationale: `only a judge can compare ${title}, and ${ruling.problem}` };
      }
      pair.settle(ruling);
      if (!ruling.matches) break;
    }
  }
}
