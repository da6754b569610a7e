import { addUsage, emptyUsage, type Json, type JsonObject, type Status, type Usage } from "@are-sim/core";
import type { Case, EpisodeSpec } from "./plan.ts";

/** One episode in results.json. */
export interface EpisodeRow {
  scenario: string;
  /** The id of a dataset's row, or else the scenario with its parameters. */
  case: string;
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
  /** Short hashes of the scenario's `instructions`, if it has any, and of its `tools`' descriptions. */
  briefing?: Record<string, string>;
  usage: Usage;
  /** What attempts before a resume spent. */
  earlierUsage?: Usage;
  /** The parts of `usage`, by the role of the model that spent them. */
  usageByRole?: Record<string, Usage>;
  /** How many attempts before a resume ended with no verdict. */
  retries?: number;
  /** In this attempt or an earlier one, code that may be the agent's own threw, hung or crashed. */
  hasFaltered?: boolean;
  durationMs: number;
  /** Paths are within the run folder. An episode that never started has no trace. */
  trace: string | null;
  artifacts: Record<string, string>;
}

export function hasVerdict({ status }: Pick<EpisodeRow, "status">): boolean {
  return status === "pass" || status === "fail";
}

/** Only an agent's worst episodes get another try, so such a pass decides neither a ranking nor a gate. */
export function isSecondChance({ status, hasFaltered }: Pick<EpisodeRow, "status" | "hasFaltered">): boolean {
  return status === "pass" && hasFaltered === true;
}

/** Whether it passed, as a test may count it. `null` if that is unknown. */
export function evidenceOf(row: Pick<EpisodeRow, "status" | "hasFaltered">): boolean | null {
  return hasVerdict(row) && !isSecondChance(row) ? row.status === "pass" : null;
}

/** Whether the time ran out during the agent's part of the episode. */
export function isTimeout(rationale: string): boolean {
  return /^the time limit .* while running/.test(rationale);
}

/** How tables name what was under test. */
export function subjectLabel({ agent, model }: Pick<EpisodeRow, "agent" | "model">): string {
  if (model === null) return agent;
  return agent === "default" ? model : `${agent} ${model}`;
}

export function caseIdOf({ id, scenario, params = {} }: Pick<Case, "id" | "scenario" | "params">): string {
  return id ?? (Object.keys(params).length === 0 ? scenario : `${scenario} ${JSON.stringify(params)}`);
}

type Named = Pick<EpisodeRow, "scenario" | "params"> & { case?: string };

export function isOfDataset({ scenario, params, case: id }: Named): boolean {
  return id !== undefined && (!id.startsWith(scenario) || id !== caseIdOf({ scenario, params }));
}

/** How tables name a case, among those of any scenario. */
export function caseLabel(row: Named): string {
  return isOfDataset(row) ? `${row.scenario} ${row.case}` : (row.case ?? caseIdOf(row));
}

/** A row that was stored before cases had ids gets the one that it would have today. */
export function withCase(row: Omit<EpisodeRow, "case"> & { case?: string }): EpisodeRow {
  return Object.assign(row, { case: row.case ?? caseIdOf(row) });
}

/** The row of an episode that has not run, so that it still counts. */
export function unstartedRow(spec: EpisodeSpec, reason: string): EpisodeRow {
  const { scenario, params, agent, seed, sample, fingerprint, tags = [] } = spec;
  return {
    scenario,
    case: caseIdOf(spec),
    params,
    agent: agent.agent,
    model: agent.model,
    seed,
    sample,
    status: "incomplete",
    rationale: `not started: ${reason}`,
    metrics: {},
    tags,
    fingerprint,
    usage: emptyUsage(),
    durationMs: 0,
    trace: null,
    artifacts: {},
  };
}

export function totalUsageOf({ usage, earlierUsage = emptyUsage() }: EpisodeRow): Usage {
  return addUsage({ ...emptyUsage(), ...usage }, earlierUsage);
}

/** The `retries` of the attempt after this one. */
export function retriesAfter(earlier: EpisodeRow | undefined): number | undefined {
  return earlier?.trace ? (earlier.retries ?? 0) + 1 : earlier?.retries;
}

/** `null` if any of them is unknown. */
export function totalCost(costs: readonly (number | null)[]): number | null {
  return costs.includes(null) ? null : costs.reduce<number>((sum, each) => sum + Number(each), 0);
}
