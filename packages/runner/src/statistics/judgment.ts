import { groupBy } from "@are-sim/core";
import { mean, sum } from "simple-statistics";
import { formatPValue } from "../report/format.ts";
import type { Cell } from "./cells.ts";
import type { Comparison } from "./comparison.ts";
import { ALPHA, type Tally } from "./estimates.ts";
import { fisherTest, holm } from "./significance.ts";

/** Compares every two subjects by the metric `judgment`, on each task that gave both one. */
export function compareJudgments(cells: readonly Cell[]): Comparison[] {
  const scored = cells.filter(({ judgments }) => judgments.length > 0);
  const pairs = [...groupBy(scored, ({ fingerprint }) => fingerprint).values()].flatMap((ofTask) =>
    ofTask.flatMap((a, index) => ofTask.slice(index + 1).map((b) => ({ a, b, split: splitAtMedian(a, b) }))),
  );
  const pValues = holm(pairs.map(({ split }) => fisherTest([split])));
  return pairs.map(({ a, b, split: [ofA, ofB] }, index): Comparison => {
    const pValue = pValues[index] as number;
    const [meanA, meanB] = [mean(a.judgments), mean(b.judgments)];
    // A few extreme scores can pull the means against the rest.
    const meansAgree = (meanA - meanB) * (ofA.passes / ofA.judged - ofB.passes / ofB.judged) > 0;
    const verdict = pValue > ALPHA || !meansAgree ? "undecided" : meanA > meanB ? "better" : "worse";
    const claim =
      verdict === "undecided"
        ? `These samples cannot tell the judgment of ${a.subject} from that of ${b.subject}`
        : `${a.subject} has ${verdict} judgment than ${b.subject}`;
    const sentence = `${claim} on ${a.scenario}: ${meanA.toFixed(2)} against ${meanB.toFixed(2)}, ${formatPValue(pValue)}.`;
    return { a: a.subject, b: b.subject, metric: "judgment", verdict, test: "median", pValue, sentence };
  });
}

/**
 * Mood's median test counts each subject's scores above the middle of both. Scores take few values and often tie, so a
 * t-test would find a difference in two samples with no spread, while this one stays exact.
 */
function splitAtMedian(a: Cell, b: Cell): [Tally, Tally] {
  const all = [...a.judgments, ...b.judgments].sort((x, y) => x - y);
  const median = all[Math.floor(all.length / 2)] as number;
  const countOf = (scores: readonly number[], isHigh: (score: number) => boolean): number =>
    sum(scores.map((score) => Number(isHigh(score))));
  const [above, from] = [(score: number): boolean => score > median, (score: number): boolean => score >= median];
  // Ties at the median go to the side that leaves the halves more equal, whoever scored them.
  const imbalance = (isHigh: typeof above): number => Math.abs(countOf(all, isHigh) - all.length / 2);
  const isHigh = imbalance(above) < imbalance(from) ? above : from;
  const tallyOf = ({ judgments }: Cell): Tally => ({ passes: countOf(judgments, isHigh), judged: judgments.length });
  return [tallyOf(a), tallyOf(b)];
}
