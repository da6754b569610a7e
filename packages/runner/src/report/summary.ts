import { addUsage, emptyUsage } from "@are-sim/core";
import { caseLabel, type EpisodeRow, hasVerdict, subjectLabel } from "../results.ts";
import { formatCost } from "./format.ts";

/** A header, then a row for each scenario and subject. */
export function summarise(rows: readonly EpisodeRow[]): string[][] {
  const groups = new Map<string, EpisodeRow[]>();
  for (const row of rows) {
    const key = JSON.stringify([row.fingerprint, subjectLabel(row)]);
    groups.get(key)?.push(row) ?? groups.set(key, [row]);
  }
  const body = [...groups.values()].map((group) => {
    const first = group[0] as EpisodeRow;
    const usage = group.reduce((sum, row) => addUsage(sum, row.usage), emptyUsage());
    const count = (test: (row: EpisodeRow) => boolean): string => String(group.filter(test).length);
    return [
      caseLabel(first),
      subjectLabel(first),
      count(({ status }) => status === "pass"),
      count(({ status }) => status === "fail"),
      count((row) => !hasVerdict(row)),
      String(usage.inputTokens + usage.outputTokens),
      formatCost(usage.costUsd),
    ];
  });
  return [["Scenario", "Subject", "Pass", "Fail", "No verdict", "Tokens", "Cost"], ...body];
}
