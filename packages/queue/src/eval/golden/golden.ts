import { type MeteredModel, type TraceEvent, toJson, type Verdict } from "@are-sim/core";
import { DIMENSIONS, gradeDelivery, type Search } from "@are-sim/grading";
import { scenarioOf } from "../../scenario-of.ts";
import type { EvalCase } from "../evaluation.ts";
import { FOUND_AT, GOLDEN_CASES, type GoldenCase } from "./cases.ts";

/** Tests the grading itself. Its searches are canned, so only the judge is live. */
export function goldenOf(hasJudge: boolean): EvalCase[] {
  return GOLDEN_CASES.filter(({ caughtBy = "" }) => hasJudge || !(caughtBy in DIMENSIONS)).map((golden) => ({
    id: golden.id,
    inputs: toJson(golden),
    scenario: scenarioOf((_env, { judge }) => verdictOn(golden, judge)),
  }));
}

async function verdictOn(
  { calls = [], found, caughtBy, ...delivery }: GoldenCase,
  judge: MeteredModel | undefined,
): Promise<Verdict> {
  const events = calls.map(
    (call, index): TraceEvent => ({
      kind: "event",
      id: `CALL#${index + 1}`,
      type: "AGENT",
      args: {},
      time: index,
      ...call,
    }),
  );
  const search: Search = async () => {
    if (!found) throw new Error("the search is down");
    return [{ title: "Releases", url: FOUND_AT, content: found }];
  };
  const needsJudge = caughtBy === undefined || caughtBy in DIMENSIONS;
  const { success, rationale, notes, details } = await gradeDelivery(
    { ...delivery, events },
    { judge: needsJudge ? judge : undefined, search },
  );
  const isCaught =
    details.checks.some(({ id, passed }) => id === caughtBy && !passed) ||
    details.scores.some(({ criterion, score }) => criterion === caughtBy && score < 3);
  const isRight = caughtBy === undefined ? success : isCaught;
  return {
    success: success === null ? null : isRight,
    rationale: `${caughtBy === undefined ? "it should pass" : `${caughtBy} should catch it`}: ${rationale}`,
    notes: isRight ? [] : notes,
    details,
  };
}
