import { groupBy } from "@are-sim/core";
import { mean } from "simple-statistics";

// A confidence sequence by betting (Waudby-Smith and Ramdas, "Estimating means of bounded random variables by
// betting"), with capital spread over constant bets. A gambler bets that the mean paired difference is above m. If it
// is not, the chance that the capital ever grows 1/α-fold is at most α, however often one looks.

/** The shares of the capital that are at stake in each pair. */
const BETS = Array.from({ length: 10 }, (_, index) => (index + 1) / 11);
/** Level subjects are nearly always shown to be within a gap g in fewer than this / g² pairs. */
const PATIENCE = 20;
const BISECTIONS = 30;

/** The weight of the pairs with a difference of -1, 0 and 1. */
type Differences = [number, number, number];

interface Design {
  alpha: number;
  minGap: number;
  cases: readonly { scenario: string; isRow: boolean }[];
}

/** Compares the pass rates of two subjects in a way that holds whenever the samples stop. */
export class SequentialTest {
  pairs = 0;
  readonly #minGap: number;
  /** The chance of a false claim is split between the two sides. */
  readonly #neededCapital: number;
  readonly #weight: number;
  /** Each as the episodes with no verdict would be worst for that side: `a` less `b`, and `b` less `a`. */
  readonly #forA: Differences = [0, 0, 0];
  readonly #forB: Differences = [0, 0, 0];

  constructor({ alpha, minGap, cases }: Design) {
    this.#minGap = minGap;
    this.#neededCapital = 2 / alpha;
    // One scenario's sets of parameters share their draws. Together they get one bet, which holds by Hölder's inequality.
    const sharing = groupBy(
      cases.filter(({ isRow }) => !isRow),
      ({ scenario }) => scenario,
    );
    this.#weight = 1 / [...sharing.values()].reduce((most, { length }) => Math.max(most, length), 1);
  }

  /** Takes 1 for a pass, 0 for a fail, and `null` for no verdict. */
  add(a: number | null, b: number | null): void {
    this.pairs++;
    this.#forA[(1 + (a ?? 0) - (b ?? 1)) as 0 | 1 | 2] += this.#weight;
    this.#forB[(1 + (b ?? 0) - (a ?? 1)) as 0 | 1 | 2] += this.#weight;
  }

  get verdict(): "better" | "worse" | "undecided" {
    return this.#isAbove(this.#forA, 0) ? "better" : this.#isAbove(this.#forB, 0) ? "worse" : "undecided";
  }

  get isWithinGap(): boolean {
    return this.#isAbove(this.#forA, -this.#minGap) && this.#isAbove(this.#forB, -this.#minGap);
  }

  /** It is settled, or going on is unlikely to settle it. */
  get isOver(): boolean {
    return (
      this.verdict !== "undecided" || this.isWithinGap || this.pairs * this.#weight >= PATIENCE / this.#minGap ** 2
    );
  }

  get pValue(): number {
    return Math.min(1, 2 / Math.max(capitalOf(this.#forA, 0), capitalOf(this.#forB, 0)));
  }

  get interval(): [number, number] {
    return [this.#lowerBound(this.#forA), -this.#lowerBound(this.#forB)];
  }

  #isAbove(differences: Differences, bound: number): boolean {
    return capitalOf(differences, bound) >= this.#neededCapital;
  }

  /** The highest mean difference that the capital rules out. The capital falls as that rises. */
  #lowerBound(differences: Differences): number {
    let [ruledOut, open] = [-1, 1];
    for (let step = 0; step < BISECTIONS; step++) {
      const middle = (ruledOut + open) / 2;
      if (this.#isAbove(differences, middle)) ruledOut = middle;
      else open = middle;
    }
    return ruledOut;
  }
}

function capitalOf([losses, ties, wins]: Differences, bound: number): number {
  const logGain = (bet: number, difference: number): number => Math.log1p((bet * (difference - bound)) / (1 + bound));
  return mean(BETS.map((bet) => Math.exp(losses * logGain(bet, -1) + ties * logGain(bet, 0) + wins * logGain(bet, 1))));
}
