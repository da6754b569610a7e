import type { Usage } from "@are-sim/core";

export function formatCost(costUsd: number | null): string {
  if (costUsd === null) return "unknown";
  return `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.1 ? 4 : 2)}`;
}

export function formatUsage(usage: Usage): string {
  const { requests, inputTokens, cacheReadTokens, outputTokens, costUsd, estimatedTokens } = usage;
  const guess = estimatedTokens ? `, with an estimate of ${estimatedTokens} tokens that no provider reported` : "";
  const cached = cacheReadTokens > 0 ? ` (${cacheReadTokens} cached)` : "";
  return `${countOf(requests, "request")}, ${inputTokens} tokens in${cached}, ${outputTokens} out, cost ${formatCost(costUsd)}${guess}`;
}

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export const ORACLE_NOTICE = "The scenario's oracle ran. No model or agent did, so none was graded.";

export function formatPercent(share: number | null): string {
  if (share === null) return "-";
  // 99.6% must not read as a clean sweep.
  const percent = share * 100;
  return `${(percent > 99 && percent < 100) || (percent > 0 && percent < 1) ? Math.min(99.9, Math.max(0.1, percent)).toFixed(1) : percent.toFixed(0)}%`;
}

export function formatPValue(pValue: number): string {
  return pValue < 0.001 ? "p < 0.001" : `p = ${pValue.toFixed(3)}`;
}
