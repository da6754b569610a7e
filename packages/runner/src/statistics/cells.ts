import { addUsage, emptyUsage, type Usage } from "@are-sim/core";
import type { Case } from "../plan.ts";
import { caseLabel, type EpisodeRow, hasVerdict, isOfDataset, subjectLabel, totalUsageOf } from "../results.ts";
import type { Tally } from "./estimates.ts";

/** A row that may say which run it came from, when two runs have the same subject. */
export type LabelledRow = EpisodeRow & { subject?: string };

/** The episodes of one subject on one task. */
export interface Cell extends Tally {
  scenario: string;
  /** The scenario without its parameters. */
  scenarioId: string;
  isOfDataset: boolean;
  fingerprint: string;
  tags: Set<string>;
  subject: string;
  episodes: number;
  usage: Usage;
  /** Of the episodes that started. */
  durationMs: Total;
  metrics: Map<string, Total>;
  /** Each value of the metrics that are tested as well as averaged. */
  tested: { name: string; better: string; values: number[] }[];
}

/** All that a mean needs. */
interface Total {
  sum: number;
  count: number;
}

/** In one pass, which keeps no row. */
export function cellsOf(episodes: Iterable<LabelledRow>, testedByTask: ReadonlyMap<string, Case["metrics"]>): Cell[] {
  const byTask = new Map<string, Map<string, Cell>>();
  for (const row of episodes) {
    const subject = row.subject ?? subjectLabel(row);
    const ofTask = byTask.get(row.fingerprint) ?? new Map<string, Cell>();
    const cell = ofTask.get(subject) ?? emptyCell(row, subject, testedByTask.get(row.fingerprint));
    byTask.set(row.fingerprint, ofTask.set(subject, cell));
    addRow(cell, row);
  }
  return [...byTask.values()].flatMap((ofTask) => [...ofTask.values()]);
}

function emptyCell(row: EpisodeRow, subject: string, tested: Case["metrics"] = {}): Cell {
  return {
    ...{ scenario: caseLabel(row), scenarioId: row.scenario, fingerprint: row.fingerprint, subject },
    ...{ episodes: 0, passes: 0, judged: 0, usage: emptyUsage(), durationMs: { sum: 0, count: 0 }, metrics: new Map() },
    isOfDataset: isOfDataset(row),
    tags: new Set(),
    tested: Object.entries(tested).map(([name, better]) => ({ name, better, values: [] })),
  };
}

function addRow(cell: Cell, row: EpisodeRow): void {
  cell.episodes++;
  if (hasVerdict(row)) cell.judged++;
  if (row.status === "pass") cell.passes++;
  cell.usage = addUsage(cell.usage, totalUsageOf(row));
  if (row.durationMs) cell.durationMs = withValue(row.durationMs, cell.durationMs);
  for (const [name, value] of Object.entries(row.metrics ?? {}))
    if (Number.isFinite(value)) cell.metrics.set(name, withValue(value, cell.metrics.get(name)));
  for (const { name, values } of cell.tested)
    if (Number.isFinite(row.metrics?.[name])) values.push(row.metrics[name] as number);
  for (const tag of row.tags ?? []) cell.tags.add(String(tag));
}

function withValue(value: number, { sum, count }: Total = { sum: 0, count: 0 }): Total {
  return { sum: sum + value, count: count + 1 };
}
