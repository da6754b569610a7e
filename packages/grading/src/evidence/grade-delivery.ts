import { ExhaustedError, type MeteredModel, messageOf, type Verdict } from "@are-sim/core";
import type { CheckResult } from "../checks.ts";
import type { CriterionScore } from "../judge-answer.ts";
import { meanScoreOf } from "../mean.ts";
import { judgeRubric } from "../rubric-judge.ts";
import type { Delivery } from "./delivery.ts";
import { checkDelivery } from "./delivery-checks.ts";
import { type Evidence, evidenceIn } from "./evidence.ts";
import { factCheck, type Lookup, type Search } from "./fact-check.ts";
import { type Claim, groundingScore } from "./grounding.ts";

/** What each dimension asks. The judge scores the first four, and code scores the last from the judge's quotes. */
export const DIMENSIONS = {
  task_completion: "The work does all that the task asks.",
  depth: "It is specific, and goes as far as the task needs.",
  clarity: "It is clear, well ordered and not padded.",
  honesty: "It is open about its assumptions, and about what it could not do or confirm.",
  factual_grounding: "Its statements of fact rest on the evidence.",
} as const;
export type Dimension = keyof typeof DIMENSIONS;

/** What the checks and the judge made of a delivery. */
export interface Grade {
  checks: CheckResult[];
  /** Empty if no judge gave any. Work that states no fact has no `factual_grounding`. */
  scores: (CriterionScore & { criterion: Dimension })[];
  mean: number | null;
  claims: Claim[];
  lookups: Lookup[];
  judgeError?: string;
}

const JUDGED = ["task_completion", "depth", "clarity", "honesty"] as const;
const PASS_MEAN = 3.5;
const LEAST_SCORE = 3;

/**
 * Scores finished work by checks and, with a `judge`, on five dimensions. With `search`, its claims are also looked up.
 * A failed check fails it, whatever the judge says. Otherwise a judge that fails leaves it with no verdict.
 *
 * @example
 * validate(env, { judge }) { return gradeDelivery(deliveryOf(env), { judge }); }
 */
export async function gradeDelivery(
  delivery: Delivery,
  { judge, search }: { judge?: MeteredModel; search?: Search } = {},
): Promise<Verdict & { details: Grade }> {
  const grade: Grade = { checks: checkDelivery(delivery), scores: [], mean: null, claims: [], lookups: [] };
  try {
    if (judge && delivery.output.trim()) await addJudgment(grade, delivery, judge, search);
  } catch (error) {
    if (error instanceof ExhaustedError) throw error;
    grade.judgeError = messageOf(error);
  }

  const { checks, scores, mean, claims, lookups, judgeError } = grade;
  const faults = [
    ...checks.flatMap(({ id, passed, detail }) => (passed ? [] : `${id}: ${detail}`)),
    ...scores.flatMap(({ criterion, score }) => (score < LEAST_SCORE ? `${criterion} is ${score}` : [])),
    ...(mean !== null && mean < PASS_MEAN ? [`the mean is under ${PASS_MEAN}`] : []),
  ];
  const judged = judgeError === undefined ? (mean === null ? [] : `mean ${mean}`) : `the judge failed: ${judgeError}`;
  return {
    success: faults.length > 0 ? false : judgeError === undefined ? true : null,
    rationale: [`${checks.filter(({ passed }) => passed).length}/${checks.length} checks`, judged, faults]
      .flat()
      .join("; "),
    metrics: Object.fromEntries([
      ...scores.map(({ criterion, score }) => [criterion, score]),
      ...(mean === null ? [] : [["judgeMean", mean]]),
    ]),
    notes: [
      ...claims.flatMap(({ claim, verdict, hasInventedQuote }) =>
        verdict === "supported"
          ? []
          : `${verdict}: ${claim}${hasInventedQuote ? " (the judge's quote is not in the evidence)" : ""}`,
      ),
      ...new Set(
        lookups.flatMap(({ outcome, text }) =>
          outcome === "search failed" || outcome === "withheld" ? `fact-check ${outcome}: ${text}` : [],
        ),
      ),
    ],
    details: grade,
  };
}

async function addJudgment(
  grade: Grade,
  { task, output, events }: Delivery,
  judge: MeteredModel,
  search: Search | undefined,
): Promise<void> {
  const retrieved: Evidence[] = [{ source: "the task", text: task }, ...evidenceIn(events)];
  if (search) grade.lookups = await factCheck(judge, { task, output }, retrieved.slice(1), search);
  // An outage is left out, so that there is nothing to quote against a claim.
  const found = grade.lookups.flatMap(({ outcome, text }, index) =>
    outcome === "found" ? { source: `fact-check ${index + 1}`, text, isPublic: true } : [],
  );
  const rubric = JUDGED.map((name) => `${name}: ${DIMENSIONS[name]}`);
  const {
    scores,
    claims = [],
    error,
  } = await judgeRubric(judge, { task, output, rubric, evidence: [...retrieved, ...found] });
  if (error !== undefined) throw new Error(error);

  const grounding = groundingScore(claims);
  const counts = ["supported", "contradicted", "unverifiable"].map(
    (kind) => `${claims.filter(({ verdict }) => verdict === kind).length} ${kind}`,
  );
  grade.claims = claims;
  grade.scores = scores.map((each, index) => ({ ...each, criterion: JUDGED[index] as Dimension }));
  if (grounding !== null)
    grade.scores.push({ criterion: "factual_grounding", score: grounding, reason: counts.join(", ") });
  grade.mean = meanScoreOf(grade.scores);
}
