import { emptyUsage, isSlip } from "@are-sim/core";
import type { Case } from "../plan.ts";
import { caseLabel, type EpisodeRow, evidenceOf, hasVerdict, isOfDataset, subjectLabel } from "../results.ts";
import type { Tally } from "./estimates.ts";
import { addSpending, retriesOf, type Spending, spendingOf } from "./spending.ts";

/** A row that may say which run it came from, when two runs have the same subject. */
export type LabelledRow = EpisodeRow & { subject?: string };

/** What the tests need of one episode. */
export interface Sample {
  seed: number;
  /** `null` if it has no verdict, or passed at a second chance. */
  passed: boolean | null;
  /** Only if the scenario declares some. */
  metrics: Record<string, number> | undefined;
  /** The agent's own, in the attempt that counts. */
  costUsd: number | null;
  durationMs: number;
}

/** The episodes of one subject on one case. */
export interface Cell extends Tally {
  scenario: string;
  /** The scenario without its parameters. */
  scenarioId: string;
  isRow: boolean;
  fingerprint: string;
  tags: Set<string>;
  subject: string;
  samples: Sample[];
  retries: number;
  spending: Spending;
  metrics: Map<string, Total>;
  /** The metrics that are tested as well as averaged, each with the way that is better. */
  directions: Case["metrics"];
}

/** All that a mean needs. */
interface Total {
  sum: number;
  count: number;
}

/** In one pass, which keeps no row. */
export function cellsOf(episodes: Iterable<LabelledRow>, directions: ReadonlyMap<string, Case["metrics"]>): Cell[] {
  const byCase = new Map<string, Map<string, Cell>>();
  for (const row of episodes) {
    const subject = row.subject ?? subjectLabel(row);
    const ofCase = byCase.get(row.fingerprint) ?? new Map<string, Cell>();
    const cell = ofCase.get(subject) ?? emptyCell(row, subject, directions.get(row.fingerprint));
    byCase.set(row.fingerprint, ofCase.set(subject, cell));
    addRow(cell, row);
  }
  return [...byCase.values()].flatMap((ofCase) => [...ofCase.values()]);
}

/** An episode has the count of a slip only if it made one. */
export function metricOf(metrics: Record<string, number> | undefined, name: string): number | undefined {
  return metrics?.[name] ?? (isSlip(name) ? 0 : undefined);
}

function emptyCell(row: EpisodeRow, subject: string, directions: Case["metrics"]): Cell {
  return {
    scenario: caseLabel(row),
    scenarioId: row.scenario,
    isRow: isOfDataset(row),
    fingerprint: row.fingerprint,
    tags: new Set(),
    subject,
    samples: [],
    passes: 0,
    judged: 0,
    retries: 0,
    spending: { usage: emptyUsage(), tokens: 0, otherUsage: emptyUsage() },
    metrics: new Map(),
    directions,
  };
}

function addRow(cell: Cell, row: EpisodeRow): void {
  const spending = spendingOf(row);
  const passed = hasVerdict(row) ? row.status === "pass" : null;
  cell.samples.push({
    seed: row.seed,
    passed: evidenceOf(row),
    metrics: cell.directions && row.metrics,
    costUsd: (row.earlierUsage ? spendingOf({ ...row, earlierUsage: undefined }) : spending).usage.costUsd,
    durationMs: row.durationMs ?? 0,
  });
  if (passed !== null) cell.judged++;
  if (passed) cell.passes++;
  cell.retries += retriesOf(row);
  cell.spending = addSpending(cell.spending, spending);
  for (const [name, value] of Object.entries(row.metrics ?? {}))
    if (passed !== null && Number.isFinite(value)) cell.metrics.set(name, withValue(value, cell.metrics.get(name)));
  for (const tag of row.tags ?? []) cell.tags.add(String(tag));
}

function withValue(value: number, { sum, count }: Total = { sum: 0, count: 0 }): Total {
  return { sum: sum + value, count: count + 1 };
}
