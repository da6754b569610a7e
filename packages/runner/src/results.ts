import { addUsage, emptyUsage, type Json, type JsonObject, merged, type Status, type Usage } from "@are-sim/core";
import type { EpisodeSpec } from "./plan.ts";
import type { Analysis } from "./statistics/analyse.ts";

/** One episode in results.json. */
export interface EpisodeRow {
  scenario: string;
  params: JsonObject;
  agent: string;
  model: string | null;
  seed: number;
  sample: number;
  status: Status;
  rationale: string;
  metrics: Record<string, number>;
  notes?: readonly string[];
  details?: Json;
  tags: readonly string[];
  fingerprint: string;
  usage: Usage;
  /** What attempts before a resume spent. */
  earlierUsage?: Usage;
  durationMs: number;
  /** Paths are within the run folder. An episode that never started has no trace. */
  trace: string | null;
  artifacts: Record<string, string>;
}

export interface Results<Rows extends Iterable<EpisodeRow> = EpisodeRow[]> extends Analysis {
  version: number;
  episodes: Rows;
}

export function exitCodeOf({ summary }: Analysis): number {
  if (summary.some(({ noVerdict }) => noVerdict > 0)) return 3;
  return summary.some(({ passes, judged }) => passes < judged) ? 1 : 0;
}

export function hasVerdict({ status }: Pick<EpisodeRow, "status">): boolean {
  return status === "pass" || status === "fail";
}

/** How tables name what was under test. */
export function subjectLabel({ agent, model }: Pick<EpisodeRow, "agent" | "model">): string {
  if (model === null) return agent;
  return agent === "default" ? model : `${agent} ${model}`;
}

export function caseLabel({ scenario, params }: Pick<EpisodeRow, "scenario" | "params">): string {
  return Object.keys(params ?? {}).length === 0 ? scenario : `${scenario} ${JSON.stringify(params)}`;
}

/** The row of an episode that has not run, so that it still counts. */
export function unstartedRow(
  { source, params, agent, seed, sample, fingerprint }: EpisodeSpec,
  reason: string,
): EpisodeRow {
  return {
    scenario: source.id,
    params,
    agent: agent.agent,
    model: agent.model,
    seed,
    sample,
    status: "incomplete",
    rationale: `not started: ${reason}`,
    metrics: {},
    tags: [],
    fingerprint,
    usage: emptyUsage(),
    durationMs: 0,
    trace: null,
    artifacts: {},
  };
}

export function totalUsageOf({ usage, earlierUsage = emptyUsage() }: EpisodeRow): Usage {
  return addUsage(merged(emptyUsage(), usage), earlierUsage);
}

/** `null` if any of them is unknown. */
export function totalCost(costs: readonly (number | null)[]): number | null {
  return costs.includes(null) ? null : costs.reduce<number>((sum, each) => sum + Number(each), 0);
}
