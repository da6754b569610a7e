import type { SummaryRow } from "../statistics/summary.ts";
import { formatCost, formatPercent } from "./format.ts";

/** The tables of a run, each a header and then rows: pass rates and cost, and metrics if there are any. */
export function summaryTables(summary: readonly SummaryRow[]): string[][][] {
  const k = summary[0]?.k ?? 1;
  const withK = <Cell>(...cells: Cell[]): Cell[] => (k > 1 ? cells : []);
  const rates = summary.map((row) => [
    row.scenario ?? "(all)",
    row.subject,
    `${row.passes}/${row.judged}`,
    row.interval ? `${formatPercent(row.passRate)} (${row.interval.map(formatPercent).join(" to ")})` : "-",
    ...withK(row.passAtK, row.passHatK).map(formatPercent),
    String(row.noVerdict),
    String(row.usage.inputTokens + row.usage.outputTokens),
    formatCost(row.usage.costUsd),
    row.meanDurationMs === null ? "-" : `${(row.meanDurationMs / 1000).toFixed(1)} s`,
  ]);
  const header = [
    "Scenario",
    "Subject",
    "Passed",
    "Rate (95% interval)",
    ...withK(`pass@${k}`, `pass^${k}`),
    "No verdict",
    "Tokens",
    "Cost",
    "Mean time",
  ];
  const metrics = metricsTable(summary);
  return metrics.length > 1 ? [[header, ...rates], metrics] : [[header, ...rates]];
}

/** Subjects side by side, since a scenario may have many metrics. */
function metricsTable(summary: readonly SummaryRow[]): string[][] {
  const subjects = [...new Set(summary.map(({ subject }) => subject))];
  const lines = new Map<string, string[]>();
  for (const { scenario, subject, metrics } of summary) {
    for (const [name, value] of Object.entries(metrics)) {
      const key = JSON.stringify([scenario, name]);
      const line = lines.get(key) ?? [scenario ?? "", name, ...subjects.map(() => "-")];
      line[2 + subjects.indexOf(subject)] = String(Number(value.toFixed(3)));
      lines.set(key, line);
    }
  }
  return [["Scenario", "Metric (mean)", ...subjects], ...lines.values()];
}
