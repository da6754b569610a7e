import { caseLabel, type EpisodeRow, hasVerdict, subjectLabel } from "../results.ts";
import type { Tally } from "./estimates.ts";

/** A row that may say which run it came from, when two runs have the same subject. */
export type LabelledRow = EpisodeRow & { subject?: string };

/** The episodes of one subject on one task. */
export interface Cell extends Tally {
  scenario: string;
  fingerprint: string;
  subject: string;
  rows: EpisodeRow[];
}

export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

export function cellsOf(episodes: readonly LabelledRow[]): Cell[] {
  return [...groupBy(episodes, ({ fingerprint }) => fingerprint)].flatMap(([fingerprint, ofTask]) =>
    Array.from(
      groupBy(ofTask, (row) => row.subject ?? subjectLabel(row)),
      ([subject, rows]) => ({
        scenario: caseLabel(rows[0] as EpisodeRow),
        fingerprint,
        subject,
        rows,
        passes: rows.filter(({ status }) => status === "pass").length,
        judged: rows.filter(hasVerdict).length,
      }),
    ),
  );
}
