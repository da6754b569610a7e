import type { Case } from "../plan.ts";
import { cellsOf, type LabelledRow } from "./cells.ts";
import { type Comparison, compareSubjects } from "./comparison.ts";
import { compareMetrics } from "./metric-comparison.ts";
import { type Summaries, summarise } from "./summary.ts";

export interface Analysis extends Summaries {
  comparisons: Comparison[];
}

/** `cases` say by which metrics subjects are compared. */
export function analyse(
  episodes: Iterable<LabelledRow>,
  { k, cases = [] }: { k?: number; cases?: readonly Pick<Case, "fingerprint" | "metrics">[] } = {},
): Analysis {
  const cells = cellsOf(episodes, new Map(cases.map(({ fingerprint, metrics }) => [fingerprint, metrics])));
  return { ...summarise(cells, k), comparisons: [...compareSubjects(cells), ...compareMetrics(cells)] };
}

export function exitCodeOf({ summary }: Analysis): number {
  if (summary.some(({ noVerdict }) => noVerdict > 0)) return 3;
  return summary.some(({ passes, judged }) => passes < judged) ? 1 : 0;
}
