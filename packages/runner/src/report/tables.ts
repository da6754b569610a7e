import type { Summaries, SummaryRow } from "../statistics/summary.ts";
import { formatCost, formatPercent, formatRate, formatSeconds, formatTokens, isUsed, marksOf } from "./format.ts";

/** With more cases or tags than this, a table would bury its totals. results.json has every row. */
const MAX_LISTED = 50;

/** The tables of a run, each a header and then rows: pass rates and cost, the same by tag, and metrics. */
export function summaryTables({ summary, byScenario, byTag }: Summaries): string[][][] {
  const cases = summary.filter(({ scenario }) => scenario !== null);
  const listed = [cases, byScenario].find((rows) => rows.length > 0 && namesIn(rows) <= MAX_LISTED) ?? [];
  const totals = namesIn(listed) === 1 && listed === byScenario ? [] : summary.slice(cases.length);
  const biggestTags = new Set(byTag.toSorted((a, b) => b.judged - a.judged).map(({ tag }) => tag));
  const shownTags = new Set([...biggestTags].slice(0, MAX_LISTED));
  const tags = byTag.flatMap((row) => (shownTags.has(row.tag) ? { ...row, scenario: row.tag } : []));
  return [
    ratesTable("Scenario", [...listed, ...totals]),
    ratesTable(biggestTags.size > MAX_LISTED ? `Tag (${MAX_LISTED} of ${biggestTags.size})` : "Tag", tags),
    metricsTable(listed),
  ].filter((table) => table.length > 1);
}

export function listsEachCase({ summary }: Summaries): boolean {
  return namesIn(summary.filter(({ scenario }) => scenario !== null)) <= MAX_LISTED;
}

function namesIn(rows: readonly SummaryRow[]): number {
  return new Set(rows.map(({ scenario }) => scenario)).size;
}

type Column = [title: string, cell: (row: SummaryRow) => string];

/** A column that would hold only zeros is left out. */
function ratesTable(title: string, summary: readonly SummaryRow[]): string[][] {
  const k = summary[0]?.k ?? 1;
  const only = (isShown: boolean, ...columns: Column[]): Column[] => (isShown ? columns : []);
  const columns: Column[] = [
    [title, ({ scenario }) => scenario ?? "(all)"],
    ["Subject", ({ subject }) => subject],
    ["Passed", ({ passes, judged }) => `${passes}/${judged}`],
    [summary.some(({ interval }) => interval) ? "Rate (95% interval)" : "Rate", formatRate],
    ...only(
      k > 1,
      [`pass@${k}`, ({ passAtK }) => formatPercent(passAtK)],
      [`pass^${k}`, ({ passHatK }) => formatPercent(passHatK)],
    ),
    ["No verdict", ({ noVerdict }) => String(noVerdict)],
    ...only(
      summary.some(({ retries }) => retries > 0),
      ["Retries", ({ retries }) => String(retries)],
    ),
    ["Tokens", ({ tokens, usage }) => formatTokens(tokens, marksOf(usage))],
    ["Cost", ({ usage }) => formatCost(usage.costUsd, marksOf(usage))],
    ...only(
      summary.some(({ otherUsage }) => isUsed(otherUsage)),
      ["Other roles", ({ otherUsage }) => formatCost(otherUsage.costUsd, marksOf(otherUsage))],
    ),
    ["Mean time", ({ meanDurationMs }) => (meanDurationMs === null ? "-" : formatSeconds(meanDurationMs / 1000))],
  ];
  return [columns.map(([name]) => name), ...summary.map((row) => columns.map(([, cell]) => cell(row)))];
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
