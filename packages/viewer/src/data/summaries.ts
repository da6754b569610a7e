import { basename } from "node:path";
import { clipped } from "@are-sim/core/text";
import { caseLabel, type RunPlan, retriesOf, spendingOf, subjectLabel, totalCost } from "@are-sim/runner";
import type { EpisodeRow, EpisodeStatus, EpisodeSummary, RunKind, RunSummary } from "../api.ts";

export const AUDIT_FILE = "audit.json";
const BRIEF_LENGTH = 160;
/** The sources whose runs the page has a word for. */
const KINDS: RunKind[] = ["suite", "benchmark", "queue-eval", "queue"];

export interface ListedEpisode {
  row: EpisodeRow;
  summary: EpisodeSummary;
}

export function brief(text: string): string {
  return clipped(text, BRIEF_LENGTH);
}

export function episodeOf(
  number: number,
  stored: EpisodeRow,
  plan: RunPlan | undefined,
  status: EpisodeStatus = stored.status,
): ListedEpisode {
  const agent = stored.agent === "oracle" && scoresStoredWork(plan) ? "stored work" : stored.agent;
  const row = { ...stored, agent, artifacts: stored.artifacts ?? {}, tags: stored.tags ?? [] };
  const { usage, tokens } = spendingOf(row);
  const summary = {
    ...{ number, status, tokens },
    costUsd: usage.costUsd,
    isEstimate: Boolean(usage.estimatedTokens),
    retries: retriesOf(row),
    scenario: caseLabel(row),
    subject: subjectLabel(row),
    sample: row.sample,
    rationale: status === row.status ? brief(row.rationale) : "",
    task: row.fingerprint.slice(0, 12),
    durationMs: row.durationMs ?? 0,
  };
  return { row, summary };
}

/** Its rows name the oracle, though no agent ran. */
function scoresStoredWork(plan: RunPlan | undefined): boolean {
  return plan?.source.id === "queue-eval";
}

export function isAudit({ artifacts, metrics }: EpisodeRow): boolean {
  return Object.hasOwn(artifacts, AUDIT_FILE) && "manifests" in metrics;
}

export function runSummaryOf(
  {
    path,
    plan,
    ...facts
  }: { path: string; plan: RunPlan | undefined } & Pick<RunSummary, "id" | "state" | "error" | "startedAt">,
  episodes: readonly ListedEpisode[],
): RunSummary {
  const counts = { pass: 0, fail: 0, incomplete: 0, error: 0, running: 0, waiting: 0 };
  for (const { summary } of episodes) counts[summary.status]++;
  const kind = kindOf(plan, episodes);
  const first = (...statuses: EpisodeStatus[]): EpisodeSummary | undefined =>
    episodes.find(({ summary }) => statuses.includes(summary.status))?.summary;
  const usages = episodes.map(({ row }) => spendingOf(row)).flatMap(({ usage, otherUsage }) => [usage, otherUsage]);
  const problem = first("fail") ?? first("error", "incomplete");
  return {
    ...{ ...facts, kind, counts },
    title: titleOf(path),
    firstProblem: problem && { number: problem.number, status: problem.status, rationale: problem.rationale },
    scenarios: [...new Set(episodes.map(({ row }) => row.scenario))],
    subjects: [...new Set(episodes.map(({ summary }) => summary.subject))],
    episodes: episodes.length,
    costUsd: totalCost(usages.map(({ costUsd }) => costUsd)),
    isEstimate: usages.some(({ estimatedTokens }) => estimatedTokens),
  };
}

/** A queue keeps a task's attempts under its note's name: in done/records, or until then in its claim. */
function titleOf(path: string): string {
  const [, claimed, done, attempt] = path.match(/(?:\.claims\/([^/]+)\/[^/]+\/records|([^/]+))\/attempt-(\d+)$/) ?? [];
  return attempt ? `${claimed ?? done}, attempt ${attempt}` : basename(path);
}

function kindOf(plan: RunPlan | undefined, episodes: readonly ListedEpisode[]): RunKind {
  if (plan?.replay) return "replay";
  const kind = KINDS.find((id) => id === plan?.source.id);
  return kind ?? (episodes.some(({ row }) => isAudit(row)) ? "audit" : "scenarios");
}
