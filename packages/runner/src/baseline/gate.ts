import { formatPValue } from "../report/format.ts";
import { ALPHA } from "../statistics/estimates.ts";
import { fisherTest, type Sampled, studentTest } from "../statistics/significance.ts";
import type { Baseline, GatedResult, Provenance, Scores } from "./baseline.ts";

export interface GateRules {
  /** A fall of the judge's mean by this much is a regression. */
  meanDrop: number;
  passRateDrop: number;
}

export const GATE_DEFAULTS = { meanDrop: 0.75, passRateDrop: 0.34, minPassRate: 0.67 };

/** 2.01 - 1.26 comes out just under 0.75. */
const TOLERANCE = 1e-9;
/** Scores are whole numbers, so a few that happen to agree do not show that there is no spread. */
const LEAST_DEVIATION = 0.25;

function paired(results: readonly GatedResult[], baseline: Baseline): [GatedResult, Baseline[string]][] {
  return results.flatMap((result): [GatedResult, Baseline[string]][] => {
    const before = baseline[result.task];
    return before ? [[result, before]] : [];
  });
}

const isRepeated = ({ n = 1 }: Scores): boolean => n > 1;

export function findRegressions(results: readonly GatedResult[], baseline: Baseline, rules: GateRules): string[] {
  return paired(results, baseline).flatMap(([now, before]) => {
    const fellBy = (drop: number, from: number | null | undefined, to: number | null | undefined): boolean =>
      typeof from === "number" && typeof to === "number" && from > to && from - to >= drop - TOLERANCE;
    const reasons = [
      before.passed &&
        !now.passed &&
        `passed in baseline${before.run ? ` (${before.run})` : ""}, ${now.ranOk ? "fails" : "run error"} now`,
      fellBy(rules.meanDrop, before.mean, now.mean) && `judge mean ${before.mean} → ${now.mean}`,
      isRepeated(before) &&
        isRepeated(now) &&
        fellBy(rules.passRateDrop, before.pass_rate, now.pass_rate) &&
        `pass rate ${before.pass_rate} → ${now.pass_rate}`,
    ];
    return reasons.flatMap((reason) => (reason ? `${now.task}: ${reason}` : []));
  });
}

/**
 * Where the baseline was made in another way. A fact that either side lacks is no mismatch. `factsOf` gives a source's
 * own facts, by the names under which they are shown.
 */
export function findMismatches(
  results: readonly GatedResult[],
  baseline: Baseline,
  factsOf: (provenance: Provenance, isNew: boolean) => Record<string, string | undefined> = () => ({}),
): string[] {
  return paired(results, baseline).flatMap(([{ task, provenance, hasRubric }, before]) => {
    const [was = {}, is = {}] = [before, provenance].map((made): Record<string, string | undefined> => {
      const { model, judge_model, task_hash, runs_on: agent } = made;
      return {
        model,
        judge_model: hasRubric ? judge_model : undefined,
        task_hash,
        agent,
        ...factsOf(made, made === provenance),
      };
    });
    return Object.keys(is).flatMap((name) =>
      was[name] && is[name] && was[name] !== is[name] ? `${task}: ${name} ${was[name]} → ${is[name]}` : [],
    );
  });
}

/** For each figure that fell, whether chance alone could well explain it. This informs, and never moves the gate. */
export function weighDrops(results: readonly GatedResult[], baseline: Baseline): string[] {
  return paired(results, baseline).flatMap(([now, before]) => {
    if (now.unfit) return [];
    const lines: string[] = [];
    const verdict = (pValue: number): string =>
      `${pValue <= ALPHA ? "more than noise" : "could be noise"} (${formatPValue(pValue)})`;
    const [was, is] = [tallyOf(before), tallyOf(now)];
    if (is.passes / is.judged < was.passes / was.judged) {
      lines.push(
        `passes fell from ${was.passes}/${was.judged} to ${is.passes}/${is.judged}: ${verdict(fisherTest([[was, is]]))}`,
      );
    }
    if (typeof before.mean === "number" && now.mean !== null && now.mean < before.mean) {
      const sampled = ({ n = 1, mean, stdev }: Scores): Sampled => ({
        count: n,
        mean: mean as number,
        deviation: Math.max(stdev ?? 0, LEAST_DEVIATION),
      });
      const weight =
        isRepeated(before) && isRepeated(now)
          ? verdict(studentTest(sampled(before), sampled(now)))
          : "one sample cannot tell that from noise; use --repeat";
      lines.push(`judge mean fell from ${before.mean} to ${now.mean}: ${weight}`);
    }
    return lines.map((line) => `${now.task}: ${line}`);
  });
}

function tallyOf({ passed, n = 1, pass_rate = Number(passed) }: Scores): { passes: number; judged: number } {
  return { passes: Math.round(pass_rate * n), judged: n };
}
