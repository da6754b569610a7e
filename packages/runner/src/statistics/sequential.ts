import { mean } from "simple-statistics";
import type { RunPlan } from "../plan.ts";
import { countOf, formatPercent, formatPValue } from "../report/format.ts";
import { type EpisodeRow, subjectLabel } from "../results.ts";
import type { Analysis } from "./analyse.ts";
import type { Comparison } from "./comparison.ts";
import { ALPHA } from "./estimates.ts";

// A confidence sequence by betting (Waudby-Smith and Ramdas, "Estimating means of bounded random variables by
// betting"), with capital spread over constant bets. A gambler bets that the mean paired difference is above m. If it
// is not, the chance that the capital ever grows 1/α-fold is at most α, however often one looks.

/** The shares of the capital that are at stake in each pair. */
const BETS = Array.from({ length: 10 }, (_, index) => (index + 1) / 11);
/** Level subjects are nearly always shown to be within a gap g in fewer than this / g² pairs. */
const PATIENCE = 20;
const BISECTIONS = 30;

/** How many pairs had a difference of -1, 0 and 1. */
type Differences = [number, number, number];

interface Pairing {
  /** Places among the subjects. */
  a: number;
  b: number;
  /** Each as the episodes with no verdict would be worst for that side: `a` less `b`, and `b` less `a`. */
  forA: Differences;
  forB: Differences;
}

type Design = Pick<RunPlan, "subjects" | "sequential">;

/** Compares every two subjects of a run by their pass rates, in a way that allows the run to stop when it likes. */
export class SequentialComparison {
  readonly #labels: string[];
  readonly #tallies: { passes: number; judged: number }[];
  readonly #pairings: Pairing[];
  readonly #minGap: number;
  #pairs = 0;

  constructor({ subjects, sequential }: Design) {
    this.#labels = subjects.map(subjectLabel);
    this.#tallies = subjects.map(() => ({ passes: 0, judged: 0 }));
    this.#minGap = sequential?.minGap ?? 0;
    this.#pairings = subjects.flatMap((_, a) =>
      subjects.slice(a + 1).map((_, after): Pairing => ({ a, b: a + 1 + after, forA: [0, 0, 0], forB: [0, 0, 0] })),
    );
  }

  /** Takes whole samples, in the order of their numbers. */
  add(rows: Iterable<Pick<EpisodeRow, "status">>): void {
    let statuses: EpisodeRow["status"][] = [];
    for (const { status } of rows) {
      if (statuses.push(status) < this.#labels.length) continue;
      this.#addPair(statuses);
      statuses = [];
    }
  }

  /** Every comparison is settled, or going on is unlikely to settle it. */
  get isOver(): boolean {
    const isSettled = (pairing: Pairing): boolean =>
      this.#verdictOf(pairing) !== "undecided" || this.#isWithinGap(pairing);
    return (
      this.#pairs >= PATIENCE / this.#minGap ** 2 ||
      this.#tallies.some(({ judged }) => judged < this.#pairs / 2) ||
      this.#pairings.every(isSettled)
    );
  }

  get comparisons(): Comparison[] {
    return this.#pairings.map((pairing) => this.#conclude(pairing));
  }

  #addPair(statuses: readonly EpisodeRow["status"][]): void {
    this.#pairs++;
    for (const [place, tally] of this.#tallies.entries()) {
      tally.passes += Number(statuses[place] === "pass");
      tally.judged += Number(statuses[place] === "pass" || statuses[place] === "fail");
    }
    const indexOf = (own: number, other: number): 0 | 1 | 2 =>
      (1 + Number(statuses[own] === "pass") - Number(statuses[other] !== "fail")) as 0 | 1 | 2;
    for (const { a, b, forA, forB } of this.#pairings) {
      forA[indexOf(a, b)]++;
      forB[indexOf(b, a)]++;
    }
  }

  /** The chance of a false claim is split between the two sides of each comparison. */
  get #claims(): number {
    return 2 * this.#pairings.length;
  }

  #intervalOf({ forA, forB }: Pairing): [number, number] {
    const needed = this.#claims / ALPHA;
    return [lowerBound(forA, needed), -lowerBound(forB, needed)];
  }

  #isAbove(differences: Differences, bound: number): boolean {
    return capitalOf(differences, bound) >= this.#claims / ALPHA;
  }

  #verdictOf({ forA, forB }: Pairing): Comparison["verdict"] {
    return this.#isAbove(forA, 0) ? "better" : this.#isAbove(forB, 0) ? "worse" : "undecided";
  }

  #isWithinGap({ forA, forB }: Pairing): boolean {
    return this.#isAbove(forA, -this.#minGap) && this.#isAbove(forB, -this.#minGap);
  }

  #conclude(pairing: Pairing): Comparison {
    const [a = "", b = ""] = [this.#labels[pairing.a], this.#labels[pairing.b]];
    const tallies = [pairing.a, pairing.b].flatMap((place) => this.#tallies[place] ?? []);
    const [low, high] = this.#intervalOf(pairing);
    const pValue = Math.min(1, this.#claims / Math.max(capitalOf(pairing.forA, 0), capitalOf(pairing.forB, 0)));
    const verdict = this.#verdictOf(pairing);
    const rates = tallies.map(({ passes, judged }) => (judged > 0 ? formatPercent(passes / judged) : "no verdict"));
    const range = `a gap of ${Math.floor(100 * low)} to ${Math.ceil(100 * high)} points`;
    const figures = `${rates.join(" against ")}, ${range}, ${formatPValue(pValue)}`;
    const claim =
      verdict !== "undecided"
        ? `${a} is ${verdict} than ${b}`
        : this.#isWithinGap(pairing)
          ? `${a} and ${b} are within ${Number((100 * this.#minGap).toFixed(1))} points of each other`
          : `Too few samples to tell ${a} from ${b}`;
    const missing = tallies.reduce((sum, { judged }) => sum + this.#pairs - judged, 0);
    const caveat =
      missing > 0 ? ` This holds however the ${countOf(missing, "episode")} with no verdict would have ended.` : "";
    const sentence = `${claim}, by a sequential test of ${countOf(this.#pairs, "pair")}: ${figures}.${caveat}`;
    return { a, b, verdict, test: "sequential", pValue, sentence };
  }
}

function capitalOf([losses, ties, wins]: Differences, bound: number): number {
  const logGain = (bet: number, difference: number): number => Math.log1p((bet * (difference - bound)) / (1 + bound));
  return mean(BETS.map((bet) => Math.exp(losses * logGain(bet, -1) + ties * logGain(bet, 0) + wins * logGain(bet, 1))));
}

/** The highest mean difference that the capital rules out. The capital falls as that rises. */
function lowerBound(differences: Differences, needed: number): number {
  let [ruledOut, open] = [-1, 1];
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (ruledOut + open) / 2;
    if (capitalOf(differences, middle) >= needed) ruledOut = middle;
    else open = middle;
  }
  return ruledOut;
}

/**
 * If the run chose when to stop, puts the sequential test in place of each comparison of pass rates, since a test for a
 * fixed number of samples is then not valid. `rows` are all of that one run's, in order.
 */
export function withSequential(
  analysis: Analysis,
  rows: Iterable<Pick<EpisodeRow, "status">>,
  design: Design,
): Analysis {
  if (!design.sequential) return analysis;
  const sequential = new SequentialComparison(design);
  sequential.add(rows);
  const ofMetrics = analysis.comparisons.filter(({ metric }) => metric !== undefined);
  return { ...analysis, comparisons: [...sequential.comparisons, ...ofMetrics] };
}
