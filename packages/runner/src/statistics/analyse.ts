import { cellsOf, type LabelledRow } from "./cells.ts";
import { type Comparison, compareSubjects } from "./comparison.ts";
import { compareJudgments } from "./judgment.ts";
import { type SummaryRow, summarise } from "./summary.ts";

export interface Analysis {
  summary: SummaryRow[];
  comparisons: Comparison[];
}

export function analyse(episodes: Iterable<LabelledRow>, k?: number): Analysis {
  const cells = cellsOf(episodes);
  return { summary: summarise(cells, k), comparisons: [...compareSubjects(cells), ...compareJudgments(cells)] };
}
