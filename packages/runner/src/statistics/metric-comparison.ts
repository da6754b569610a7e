import { groupBy } from "@are-sim/core";
import { mean, sum } from "simple-statistics";
import { formatPValue } from "../report/format.ts";
import type { Cell } from "./cells.ts";
import type { Comparison } from "./comparison.ts";
import { ALPHA, rateOf, type Tally } from "./estimates.ts";
import { fisherTest, holm } from "./significance.ts";

/** One subject's values of one metric on one case. */
interface MetricValues {
  cell: Cell;
  name: string;
  better: string;
  values: number[];
}

/** Compares every two subjects by each metric that a scenario declares: on each case, or on all the rows of a dataset. */
export function compareMetrics(cells: readonly Cell[]): Comparison[] {
  const scored = cells.flatMap((cell) =>
    cell.tested.flatMap((each) => (each.values.length > 0 ? { cell, ...each } : [])),
  );
  const pairs = [...groupBy(scored, ({ cell, name }) => `${cell.fingerprint} ${name}`).values()].flatMap((ofTask) =>
    ofTask.flatMap((a, index) => ofTask.slice(index + 1).map((b) => ({ a, b, split: splitAtMedian(a, b) }))),
  );
  const groups = [
    ...groupBy(pairs, ({ a: { cell, name }, b }) =>
      JSON.stringify([cell.isOfDataset ? cell.scenarioId : cell.fingerprint, name, cell.subject, b.cell.subject]),
    ).values(),
  ];
  const pValues = holm(groups.map((group) => fisherTest(group.map(({ split }) => split))));
  return groups.map((group, index): Comparison => {
    const pValue = pValues[index] as number;
    const [{ a: first, b: second }] = group as [(typeof group)[0]];
    const [{ name, better, cell }, a, b] = [first, first.cell.subject, second.cell.subject];
    const [meanA, meanB] = (["a", "b"] as const).map((side) => mean(group.map((pair) => mean(pair[side].values)))) as [
      number,
      number,
    ];
    // A few extreme scores can pull the means against the rest.
    const meansAgree = (meanA - meanB) * sum(group.map(({ split: [ofA, ofB] }) => rateOf(ofA) - rateOf(ofB))) > 0;
    const verdict =
      pValue > ALPHA || !meansAgree ? "undecided" : meanA > meanB === (better === "higher") ? "better" : "worse";
    const claim =
      verdict === "undecided"
        ? `These samples cannot tell the ${name} of ${a} from that of ${b}`
        : `${a} has ${verdict} ${name} than ${b}`;
    const scope = group.length === 1 ? cell.scenario : `${group.length} cases of ${cell.scenarioId}`;
    const sentence = `${claim} on ${scope}: ${meanA.toFixed(2)} against ${meanB.toFixed(2)}, ${formatPValue(pValue)}.`;
    return { a, b, metric: name, verdict, test: "median", pValue, sentence };
  });
}

/**
 * Mood's median test counts each subject's scores above the middle of both. Scores take few values and often tie, so a
 * t-test would find a difference in two samples with no spread, while this one stays exact.
 */
function splitAtMedian(a: MetricValues, b: MetricValues): [Tally, Tally] {
  const all = [...a.values, ...b.values].sort((x, y) => x - y);
  const median = all[Math.floor(all.length / 2)] as number;
  const countOf = (scores: readonly number[], isHigh: (score: number) => boolean): number =>
    sum(scores.map((score) => Number(isHigh(score))));
  const [above, from] = [(score: number): boolean => score > median, (score: number): boolean => score >= median];
  // Ties at the median go to the side that leaves the halves more equal, whoever scored them.
  const imbalance = (isHigh: typeof above): number => Math.abs(countOf(all, isHigh) - all.length / 2);
  const isHigh = imbalance(above) < imbalance(from) ? above : from;
  const tallyOf = ({ values }: MetricValues): Tally => ({ passes: countOf(values, isHigh), judged: values.length });
  return [tallyOf(a), tallyOf(b)];
}
