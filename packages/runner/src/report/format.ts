import type { Usage } from "@are-sim/core";

/** What stands before a figure that rests on a guess at the number of tokens. */
const ESTIMATE = "~";

export function formatCost(costUsd: number | null, { isEstimate = false } = {}): string {
  if (costUsd === null) return "unknown";
  if (costUsd > 0 && costUsd < 0.00005) return `${isEstimate ? ESTIMATE : ""}<$0.0001`;
  return `${isEstimate ? ESTIMATE : ""}$${costUsd.toFixed(costUsd > 0 && costUsd < 0.1 ? 4 : 2)}`;
}

export function formatTokens(tokens: number | string | null, { isEstimate = false } = {}): string {
  return tokens === null ? "unknown" : `${isEstimate ? ESTIMATE : ""}${tokens}`;
}

export function marksOf({ estimatedTokens }: Pick<Usage, "estimatedTokens">): { isEstimate: boolean } {
  return { isEstimate: Boolean(estimatedTokens) };
}

export function formatUsage(usage: Usage): string {
  const { requests, inputTokens, cacheReadTokens, outputTokens, costUsd, estimatedTokens } = usage;
  if (costUsd === null && requests + inputTokens + outputTokens === 0) return "Tokens and cost unknown";
  const guess = estimatedTokens ? `, with an estimate of ${estimatedTokens} tokens that no provider reported` : "";
  const cached = cacheReadTokens > 0 ? ` (${cacheReadTokens} cached)` : "";
  return `${countOf(requests, "request")}, ${inputTokens} tokens in${cached}, ${outputTokens} out, cost ${formatCost(costUsd, marksOf(usage))}${guess}`;
}

export function isUsed({ requests, inputTokens, costUsd }: Usage): boolean {
  return requests > 0 || inputTokens > 0 || costUsd !== 0;
}

/** An agent's usage, and apart from it that of the other roles. */
export function formatSpending({ usage, otherUsage }: { usage: Usage; otherUsage: Usage }): string {
  return formatUsage(usage) + (isUsed(otherUsage) ? `. Other roles: ${formatUsage(otherUsage)}` : "");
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

export function formatRate({ passRate, interval }: { passRate: number | null; interval: number[] | null }): string {
  return formatPercent(passRate) + (interval ? ` (${interval.map(formatPercent).join(" to ")})` : "");
}

/** A gap between two shares, in percentage points. */
export function formatPoints(gap: number): string {
  const size = Math.abs(gap) < 1e-9 ? 0 : Math.abs(gap);
  return (size === 0 ? "" : gap < 0 ? "-" : "+") + formatPercent(size).slice(0, -1);
}

export function formatScore(score: number): string {
  return score !== 0 && Math.abs(score) < 0.1 ? score.toPrecision(2) : score.toFixed(2);
}

export function formatSeconds(seconds: number): string {
  return `${seconds.toFixed(1)} s`;
}
