import { addUsage, groupBy, type Usage } from "@are-sim/core";
import { mean, sum } from "simple-statistics";
import type { Cell } from "./cells.ts";
import { clusteredRate, passAtK, passHatK } from "./estimates.ts";

/** One subject on one scenario, or on all of them. A figure is `null` when too few episodes have a verdict. */
export interface SummaryRow {
  /** `null` stands for all. */
  scenario: string | null;
  subject: string;
  passes: number;
  judged: number;
  noVerdict: number;
  passRate: number | null;
  interval: [number, number] | null;
  k: number;
  passAtK: number | null;
  passHatK: number | null;
  /** Means over the judged episodes that have them. */
  metrics: Record<string, number>;
  usage: Usage;
  meanDurationMs: number | null;
}

const DEFAULT_K = 3;

export function summarise(cells: readonly Cell[], givenK?: number): SummaryRow[] {
  const k =
    givenK ??
    Math.min(
      DEFAULT_K,
      cells.reduce((most, { episodes }) => Math.max(most, episodes), 1),
    );
  const overall = [...groupBy(cells, ({ subject }) => subject).values()].filter((ofSubject) => ofSubject.length > 1);
  return [
    ...cells.map((cell) => summaryRow(cell.scenario, [cell], k)),
    ...overall.map((ofSubject) => summaryRow(null, ofSubject, k)),
  ];
}

function summaryRow(scenario: string | null, cells: readonly Cell[], k: number): SummaryRow {
  const judged = sum(cells.map((cell) => cell.judged));
  const estimate = judged > 0 ? clusteredRate(cells.filter((cell) => cell.judged > 0)) : undefined;
  const hasK = cells.every((cell) => cell.judged >= k);
  const timed = sum(cells.map(({ durationMs }) => durationMs.count));
  const metrics = cells.flatMap((cell) => [...cell.metrics]);
  return {
    scenario,
    subject: (cells[0] as Cell).subject,
    passes: sum(cells.map(({ passes }) => passes)),
    judged,
    noVerdict: sum(cells.map(({ episodes }) => episodes)) - judged,
    passRate: estimate?.rate ?? null,
    interval: estimate?.interval ?? null,
    k,
    passAtK: hasK ? mean(cells.map((cell) => passAtK(cell, k))) : null,
    passHatK: hasK ? mean(cells.map((cell) => passHatK(cell, k))) : null,
    // One name may mean different things in different scenarios.
    metrics:
      scenario === null ? {} : Object.fromEntries(metrics.map(([name, total]) => [name, total.sum / total.count])),
    usage: cells.map(({ usage }) => usage).reduce(addUsage),
    meanDurationMs: timed > 0 ? sum(cells.map(({ durationMs }) => durationMs.sum)) / timed : null,
  };
}
