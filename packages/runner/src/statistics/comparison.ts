import { groupBy } from "@are-sim/core";
import { mean, sum } from "simple-statistics";
import { countOf, formatPercent, formatPValue } from "../report/format.ts";
import type { Cell } from "./cells.ts";
import { ALPHA, rateOf } from "./estimates.ts";
import { fewestFlips, fisherTest, holm, samplesNeeded, scenariosNeeded, signFlipTest } from "./significance.ts";

/** Whether two subjects differ. `verdict` speaks of `a`. */
export interface Comparison {
  a: string;
  b: string;
  /** What was compared, unless it is the pass rate. */
  metric?: string;
  verdict: "better" | "worse" | "undecided";
  test: "fisher" | "sign-flip" | "median" | "sequential" | null;
  /** After Holm's correction for all the comparisons made together. */
  pValue: number | null;
  sentence: string;
}

interface Pairing {
  a: string;
  b: string;
  /** The tasks on which both have a verdict. */
  pairs: [Cell, Cell][];
  /** One for each row of a dataset, and for each other scenario, whose sets of parameters tend to pass or fail together. */
  rates: [number, number][];
  differences: number[];
  noVerdict: number;
}

/** When the rates are equal, the advice is about a gap of this size. */
const GAP_WORTH_FINDING = 0.1;

/** Compares every two subjects, on the tasks that both were set. */
export function compareSubjects(cells: readonly Cell[]): Comparison[] {
  const subjects = [...groupBy(cells, ({ subject }) => subject)];
  const pairings = subjects.flatMap((first, index) => subjects.slice(index + 1).map((second) => pair(first, second)));
  const alpha = ALPHA / pairings.length;
  // With fewer scenarios nothing can be said of scenarios in general, so the test is of these alone.
  const isGeneral = ({ rates }: Pairing): boolean => rates.length >= fewestFlips(alpha);
  const pValues = holm(
    pairings.map((each) =>
      each.pairs.length === 0 ? 1 : isGeneral(each) ? signFlipTest(each.differences) : fisherTest(each.pairs),
    ),
  );
  return pairings.map((pairing, index) => conclude(pairing, pValues[index] as number, isGeneral(pairing), alpha));
}

function pair([a, ofA]: [string, Cell[]], [b, ofB]: [string, Cell[]]): Pairing {
  const byTask = new Map(ofB.map((cell) => [cell.fingerprint, cell]));
  const shared = ofA.flatMap((cell): [Cell, Cell][] =>
    byTask.has(cell.fingerprint) ? [[cell, byTask.get(cell.fingerprint) as Cell]] : [],
  );
  const pairs = shared.filter((both) => both.every(({ judged }) => judged > 0));
  const noVerdict = sum(shared.flat().map(({ episodes, judged }) => episodes - judged));
  const rates = Array.from(
    groupBy(pairs, ([cell]) => (cell.isOfDataset ? cell.scenario : cell.scenarioId)).values(),
    (tasks): [number, number] => [
      mean(tasks.map(([cell]) => rateOf(cell))),
      mean(tasks.map(([, cell]) => rateOf(cell))),
    ],
  );
  return { a, b, pairs, rates, differences: rates.map(([first, second]) => first - second), noVerdict };
}

function conclude(pairing: Pairing, pValue: number, isGeneral: boolean, alpha: number): Comparison {
  const { a, b, pairs, rates, differences, noVerdict } = pairing;
  const leftOut = noVerdict > 0 ? ` This leaves out ${countOf(noVerdict, "episode")} with no verdict.` : "";
  if (pairs.length === 0) {
    return {
      a,
      b,
      verdict: "undecided",
      test: null,
      pValue: null,
      sentence: `${a} and ${b} have no task on which both have a verdict.${leftOut}`,
    };
  }

  const [rateA, rateB] = [mean(rates.map(([rate]) => rate)), mean(rates.map(([, rate]) => rate))];
  const first = pairs[0]?.[0];
  const only = pairs.length === 1 ? first?.scenario : `${first?.scenarioId} with ${pairs.length} sets of parameters`;
  const unit = pairs.some(([cell]) => cell.isOfDataset) ? "case" : "scenario";
  const scope =
    rates.length === 1 ? `on ${only}` : `${isGeneral ? "across" : "on just these"} ${rates.length} ${unit}s`;
  const figures = `${formatPercent(rateA)} against ${formatPercent(rateB)}, ${formatPValue(pValue)}`;
  // Many repeats of one scenario must not speak for the others.
  const agreeing = differences.filter((difference) => difference * (rateA - rateB) > 0).length;
  const scenariosAgree = isGeneral || agreeing === differences.length;
  const base = { a, b, test: isGeneral ? "sign-flip" : "fisher", pValue } as const;
  if (pValue <= ALPHA && scenariosAgree) {
    const verdict = rateA > rateB ? "better" : "worse";
    return { ...base, verdict, sentence: `${a} is ${verdict} than ${b} ${scope}: ${figures}.${leftOut}` };
  }
  const advice =
    isGeneral || pValue <= ALPHA ? moreOf(unit, differences, alpha) : moreRepeats(pairing, rateA, rateB, alpha);
  const evidence =
    pValue <= ALPHA
      ? `${formatPercent(rateA)} against ${formatPercent(rateB)}, but that comes from only ${agreeing} of them`
      : figures;
  return {
    ...base,
    verdict: "undecided",
    sentence: `Too few samples to tell ${a} from ${b} ${scope}: ${evidence}. ${advice}${leftOut}`,
  };
}

function moreRepeats({ pairs }: Pairing, rateA: number, rateB: number, alpha: number): string {
  const isEven = Math.abs(rateA - rateB) < 1e-9;
  const other = isEven ? rateA + (rateA < 0.5 ? GAP_WORTH_FINDING : -GAP_WORTH_FINDING) : rateB;
  const repeats = Math.min(...pairs.flat().map(({ judged }) => judged));
  const more = Math.max(1, Math.ceil(samplesNeeded(rateA, other, alpha) / pairs.length) - repeats);
  return `To show ${isEven ? "a gap of 10 points" : "this gap"} would take about ${countOf(more, "more repeat")} of each.`;
}

function moreOf(unit: string, differences: readonly number[], alpha: number): string {
  if (Math.abs(mean([...differences])) < 1e-9)
    return "They are level so far, so there is no gap from which to estimate how many more it would take.";
  return `To show this gap would take about ${countOf(Math.max(1, scenariosNeeded(differences, alpha) - differences.length), `more ${unit}`)}.`;
}
