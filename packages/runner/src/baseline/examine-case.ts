import { mean, standardDeviation } from "simple-statistics";
import { ALPHA } from "../statistics/estimates.ts";
import { fisherTest, studentTest } from "../statistics/significance.ts";
import { type BaselineEntry, type GatedResult, type GatedSample, tallyOf } from "./baseline.ts";
import { fellBy, plainFalls, sampled } from "./differences.ts";
import type { GateRules } from "./rules.ts";

/** A baseline with fewer samples of a case is too thin for a test. */
export const LEAST_BASELINE = 5;
/** No suspicion is confirmed on fewer samples, so that a brief bad spell passes. */
export const LEAST_EVIDENCE = 10;

export interface CaseUnderTest {
  now: GatedResult;
  before: BaselineEntry;
  /** The further samples so far. */
  fresh: readonly GatedSample[];
}

/** `alpha` is one case's share of the chance of a false alarm. */
type Rules = GateRules & { alpha: number };

export interface CaseFinding {
  regressions: string[];
  isSuspect: boolean;
  /** The rule for a thin baseline was applied. */
  isThin: boolean;
}

type Tally = ReturnType<typeof tallyOf>;
type Standing = "clear" | "suspect" | "regressed";

/** Something that a sample passes or fails: the task, or one of its checks. */
interface Measure {
  was: Tally;
  holdsIn(sample: GatedSample): boolean;
  /** It passed in the baseline, and the run's own samples say that it no longer does. */
  hasFlipped: boolean;
  reasons: string[];
}

/** Holds one case against its entry in the baseline. */
export function examineCase(tested: CaseUnderTest, rules: Rules): CaseFinding {
  const { now, before, fresh } = tested;
  const falls = plainFalls(now, before, rules);
  const plain = present([falls.verdict, falls.mean, falls.rate]);
  const all = [...now.samples, ...fresh];
  const isJudged = all.every(({ passed }) => passed !== null);
  const broken = brokenCriticalChecks(all, before);
  const takesFirstLook = rules.confirm === 0 || now.isWhole || (now.isCritical && plain.length > 0);
  if (takesFirstLook || broken.length > 0)
    return { regressions: [...(isJudged && takesFirstLook ? plain : []), ...broken], isSuspect: false, isThin: false };

  const measures = measuresOf(tested, present([falls.verdict, falls.rate]), rules);
  const own = { ...rules, alpha: rules.alpha / measures.length };
  const found = measures.map((measure) => {
    const isThin = isTooThin(measure, now.samples.length, own);
    return {
      ...measure,
      isThin,
      standing: isThin ? byFreshFailures(measure, fresh, own) : byTest(measure, tested, own),
    };
  });
  const ofMean = isJudged && falls.mean ? standingOfMean(tested, rules) : "clear";
  const regressions = [
    ...found.flatMap(({ standing, reasons }) => (standing === "regressed" ? reasons : [])),
    ...present([ofMean === "regressed" && falls.mean]),
  ];
  const isSuspect = ofMean === "suspect" || found.some(({ standing }) => standing === "suspect");
  return {
    regressions,
    isSuspect: isSuspect && isJudged && regressions.length === 0,
    isThin: found.some(({ isThin, hasFlipped }) => isThin && hasFlipped && isJudged),
  };
}

function present(reasons: readonly (string | false)[]): string[] {
  return reasons.filter((reason) => reason !== false);
}

/** `undefined` if the baseline does not say which checks failed. */
function failuresOf(id: string, before: BaselineEntry): number | undefined {
  const { failed_checks: failed } = before;
  if (failed) return Object.hasOwn(failed, id) ? failed[id] : 0;
  const { passes, judged } = tallyOf(before);
  return passes === judged ? 0 : undefined;
}

function brokenCriticalChecks(samples: readonly GatedSample[], before: BaselineEntry): string[] {
  const failed = samples.flatMap(({ failedChecks }) => failedChecks.filter(({ isCritical }) => isCritical));
  return [...new Set(failed.map(({ id }) => id))]
    .filter((id) => failuresOf(id, before) === 0)
    .map((id) => `${id} is critical, never failed in baseline, and fails now`);
}

function measuresOf({ now, before, fresh }: CaseUnderTest, plain: string[], rules: Rules): Measure[] {
  const was = tallyOf(before);
  const all = [...now.samples, ...fresh];
  const describe = (old: Tally, holdsIn: Measure["holdsIn"]): string =>
    `${old.passes}/${old.judged} in baseline, ${all.filter(holdsIn).length}/${all.length} now`;
  // A sample with no verdict might have passed, so it never counts towards a regression.
  const mayPass = ({ passed }: GatedSample): boolean => passed !== false;
  const task = {
    was,
    holdsIn: mayPass,
    hasFlipped: before.passed && plain.length > 0,
    reasons: plain.length > 0 ? plain : [`passed ${describe(was, mayPass)}`],
  };
  // Where the task always passed, no check can fall by more than the task does.
  if (was.passes === was.judged) return [task];
  const failing = new Set(now.samples.flatMap(({ failedChecks }) => failedChecks.map(({ id }) => id)));
  const checks = [...failing].flatMap((id): Measure[] => {
    const failures = failuresOf(id, before);
    if (failures === undefined) return [];
    const old = { passes: was.judged - failures, judged: was.judged };
    const holdsIn = ({ failedChecks }: GatedSample): boolean => !failedChecks.some((check) => check.id === id);
    const hasFlipped = failures === 0 && fellBy(rules.passRateDrop, 1, rateOf(tallyIn(now.samples, holdsIn)));
    return [{ was: old, holdsIn, hasFlipped, reasons: [`${id} passed ${describe(old, holdsIn)}`] }];
  });
  return [task, ...checks];
}

function tallyIn(samples: readonly GatedSample[], holdsIn: Measure["holdsIn"]): Tally {
  return { passes: samples.filter(holdsIn).length, judged: samples.length };
}

function rateOf({ passes, judged }: Tally): number {
  return passes / judged;
}

function pOfFall(was: Tally, is: Tally): number {
  return rateOf(is) < rateOf(was) ? fisherTest([[was, is]]) : 1;
}

function isTooThin({ was, hasFlipped }: Measure, planned: number, { confirm, alpha }: Rules): boolean {
  return was.judged < LEAST_BASELINE || (hasFlipped && pOfFall(was, { passes: 0, judged: planned + confirm }) > alpha);
}

function byFreshFailures(
  { hasFlipped, holdsIn }: Measure,
  fresh: readonly GatedSample[],
  { confirm }: Rules,
): Standing {
  if (!hasFlipped || fresh.some(holdsIn)) return "clear";
  return fresh.length >= Math.min(LEAST_EVIDENCE, confirm) ? "regressed" : "suspect";
}

function byTest({ was, holdsIn }: Measure, { now, fresh }: CaseUnderTest, rules: Rules): Standing {
  const is = tallyIn([...now.samples, ...fresh], holdsIn);
  const pValue = pOfFall(was, is);
  const left = rules.confirm - fresh.length;
  if (pValue <= rules.alpha) return is.judged >= LEAST_EVIDENCE || left <= 0 ? "regressed" : "suspect";
  if (left <= 0 || (pValue > ALPHA && !fellBy(rules.passRateDrop, rateOf(was), rateOf(is)))) return "clear";
  // More samples are worth their cost only if they could settle it, were the true rate a standard error lower.
  const rate = rateOf(is);
  const low = Math.max(0, rate - Math.sqrt((rate * (1 - rate)) / is.judged));
  const atEnd = { passes: is.passes + Math.floor(low * left), judged: is.judged + left };
  return pOfFall(was, atEnd) <= rules.alpha ? "suspect" : "clear";
}

/** The samples that raised the suspicion were picked for being low, so only the fresh ones count. */
function standingOfMean({ before, fresh }: CaseUnderTest, { meanDrop, confirm, alpha }: Rules): Standing {
  const means = fresh.flatMap((sample) => sample.mean ?? []);
  if (fresh.length === 0) return "suspect";
  if (means.length > 0 && !fellBy(meanDrop, before.mean, mean(means))) return "clear";
  if (fresh.length < Math.min(LEAST_EVIDENCE, confirm)) return "suspect";
  if ((before.n ?? 1) < LEAST_BASELINE || means.length < 2) return "regressed";
  const is = sampled({ n: means.length, mean: mean(means), stdev: standardDeviation(means) });
  if (studentTest(sampled(before), is) <= alpha) return "regressed";
  return fresh.length < confirm ? "suspect" : "clear";
}
