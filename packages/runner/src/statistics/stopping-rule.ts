import type { RunPlan } from "../plan.ts";
import { type EpisodeRow, evidenceOf } from "../results.ts";
import { ALPHA } from "./estimates.ts";
import { SequentialTest } from "./sequential.ts";

/** One or two episodes with no verdict may be a passing outage. */
const LEAST_MISSING = 3;

/** Says when `--repeat auto` has had enough samples. */
export class StoppingRule {
  /** Each subject's episodes with no verdict. */
  readonly #missing: number[];
  /** `a` and `b` are places among the subjects. */
  readonly #pairings: { a: number; b: number; test: SequentialTest }[];
  #rounds = 0;

  constructor({ subjects, cases, sequential }: Pick<RunPlan, "subjects" | "cases" | "sequential">) {
    const design = {
      alpha: ALPHA / ((subjects.length * (subjects.length - 1)) / 2),
      minGap: sequential?.minGap ?? 0,
      cases: cases.map(({ scenario, id }) => ({ scenario, isRow: id !== undefined })),
    };
    this.#missing = subjects.map(() => 0);
    this.#pairings = subjects.flatMap((_, a) =>
      subjects.slice(a + 1).map((_, after) => ({ a, b: a + 1 + after, test: new SequentialTest(design) })),
    );
  }

  /** Takes whole samples, in the order of their numbers. */
  add(rows: Iterable<Pick<EpisodeRow, "status" | "hasFaltered">>): void {
    let scores: (number | null)[] = [];
    for (const row of rows) {
      const passed = evidenceOf(row);
      if (passed === null) (this.#missing[scores.length] as number)++;
      if (scores.push(passed === null ? null : Number(passed)) < this.#missing.length) continue;
      for (const { a, b, test } of this.#pairings) test.add(scores[a] ?? null, scores[b] ?? null);
      this.#rounds++;
      scores = [];
    }
  }

  /** A subject that mostly gets no verdict could never be ranked, so that ends the run too. */
  get isOver(): boolean {
    const isHopeless = this.#missing.some((missing) => missing > this.#rounds / 2 && missing >= LEAST_MISSING);
    return isHopeless || this.#pairings.every(({ test }) => test.isOver);
  }
}
