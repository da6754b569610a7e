import { groupBy, isSlip } from "@are-sim/core";
import { mean, sum } from "simple-statistics";
import type { Cell } from "./cells.ts";
import { clusteredRate, passAtK, passHatK } from "./estimates.ts";
import { addSpending, type Spending } from "./spending.ts";

/** One subject on one case, or on several that weigh the same. A figure is `null` when too few episodes have a verdict. */
export interface SummaryRow extends Spending {
  /** `null` stands for all. */
  scenario: string | null;
  subject: string;
  passes: number;
  judged: number;
  noVerdict: number;
  /** Earlier attempts at its episodes. */
  retries: number;
  passRate: number | null;
  interval: [number, number] | null;
  k: number;
  passAtK: number | null;
  passHatK: number | null;
  /** Means over the judged episodes that have them. For a slip, over all judged episodes. */
  metrics: Record<string, number>;
  meanDurationMs: number | null;
}

export interface Summaries {
  /** Each subject on each case, and then on all of them. */
  summary: SummaryRow[];
  /** Each subject on all the cases of each scenario, if some scenario has several. */
  byScenario: SummaryRow[];
  /** Each subject on the cases that have each tag, if there are several cases. */
  byTag: (SummaryRow & { tag: string })[];
}

const DEFAULT_K = 3;

export function summarise(cells: readonly Cell[], givenK?: number): Summaries {
  const k =
    givenK ??
    Math.min(
      DEFAULT_K,
      cells.reduce((most, { samples }) => Math.max(most, samples.length), 1),
    );
  const bySubject = (some: readonly Cell[]): Cell[][] => [...groupBy(some, ({ subject }) => subject).values()];
  const overall = bySubject(cells).filter((ofSubject) => ofSubject.length > 1);
  const ofScenarios = [...groupBy(cells, ({ scenarioId }) => scenarioId).values()].flatMap(bySubject);
  // An episode that never started lacks its scenario's tags, which another subject's may have.
  const tagged = [...groupBy(overall.length > 0 ? cells : [], ({ fingerprint }) => fingerprint).values()].flatMap(
    (ofCase) => Array.from(new Set(ofCase.flatMap(({ tags }) => [...tags])), (tag) => ({ tag, ofCase })),
  );
  return {
    summary: [
      ...withSlipsAlike(cells.map((cell) => summaryRow(cell.scenario, [cell], k))),
      ...overall.map((ofSubject) => summaryRow(null, ofSubject, k)),
    ],
    byScenario:
      ofScenarios.length < cells.length
        ? withSlipsAlike(ofScenarios.map((own) => summaryRow(own[0]?.scenarioId ?? "", own, k)))
        : [],
    byTag: [...groupBy(tagged, ({ tag }) => tag)]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([tag, all]) =>
        bySubject(all.flatMap(({ ofCase }) => ofCase)).map((own) => ({ tag, ...summaryRow(null, own, k) })),
      ),
  };
}

/** Where one subject has made a kind of slip, the others have 0 of it. Where none has, it is left out. */
function withSlipsAlike(rows: SummaryRow[]): SummaryRow[] {
  for (const rivals of groupBy(rows, ({ scenario }) => scenario).values()) {
    const slips = new Set(rivals.flatMap(({ metrics }) => Object.keys(metrics).filter(isSlip)));
    for (const row of rivals) if (row.judged > 0) for (const name of slips) row.metrics[name] ??= 0;
  }
  return rows;
}

function meanMetric(name: string, cells: readonly Cell[]): number {
  return mean(
    cells.flatMap(({ metrics, judged }) => {
      const { sum = 0, count = 0 } = metrics.get(name) ?? {};
      const episodes = isSlip(name) ? judged : count;
      return episodes > 0 ? sum / episodes : [];
    }),
  );
}

function summaryRow(scenario: string | null, cells: readonly Cell[], k: number): SummaryRow {
  const judged = sum(cells.map((cell) => cell.judged));
  const estimate = judged > 0 ? clusteredRate(cells.filter((cell) => cell.judged > 0)) : undefined;
  const hasK = cells.every((cell) => cell.judged >= k);
  const samples = cells.flatMap((cell) => cell.samples);
  const durations = samples.map(({ durationMs }) => durationMs).filter(Boolean);
  // One name may mean different things in different scenarios.
  const metrics = new Set(scenario === null ? [] : cells.flatMap((cell) => [...cell.metrics.keys()]));
  return {
    scenario,
    subject: (cells[0] as Cell).subject,
    passes: sum(cells.map(({ passes }) => passes)),
    judged,
    noVerdict: samples.length - judged,
    retries: sum(cells.map(({ retries }) => retries)),
    passRate: estimate?.rate ?? null,
    interval: estimate && judged > 1 ? estimate.interval : null,
    k,
    passAtK: hasK ? mean(cells.map((cell) => passAtK(cell, k))) : null,
    passHatK: hasK ? mean(cells.map((cell) => passHatK(cell, k))) : null,
    metrics: Object.fromEntries(Array.from(metrics, (name) => [name, meanMetric(name, cells)])),
    ...cells.map(({ spending }) => spending).reduce(addSpending),
    meanDurationMs: durations.length > 0 ? mean(durations) : null,
  };
}
