import { hash } from "node:crypto";
import { basename, join } from "node:path";
import {
  createModel,
  createRedactor,
  createSubject,
  findClaude,
  likelyClaudePrice,
  requireLogin,
} from "@are-sim/agents";
import { type Json, type JsonObject, runEpisode, type ScenarioClass, SetupError } from "@are-sim/core";
import {
  type BaselineUse,
  beginRun,
  type Cast,
  createJudge,
  type EpisodeRow,
  FORMAT_VERSION,
  type Limits,
  newRunPath,
  openBaseline,
  type RunContext,
  RunFolder,
  type RunOutcome,
  type RunPlan,
  type RunSettings,
  requireMadeBy,
  resumeRun,
  sealInputs,
  withRowsLoaded,
} from "@are-sim/runner";
import { requireAgent } from "../readiness.ts";
import { applyGate, type GateOutcome, WHOLE } from "./gate.ts";

export interface EvalRequest extends BaselineUse {
  /** One subject. With no `judgeModel`, nothing is judged. */
  settings: RunSettings;
  runsDir: string;
  outputDir?: string;
  /** By default all cases. */
  ids?: readonly string[];
  /** How the command chose its cases. It is stored, so that a resume can choose the same. */
  choices: JsonObject;
  /** A run to go on with. */
  resume?: { path: string; limits: Partial<Limits> };
}

export interface EvalCase {
  id: string;
  /** All that decides its outcome. It is stored with the run, and its hash with the baseline. */
  inputs: Json;
  scenario: ScenarioClass;
  /** What the agent is told beside its task. */
  instructions?: string;
  maxSteps?: number;
}

export interface Evaluation {
  name: "sweep" | "golden" | "routing" | "e2e";
  cases: EvalCase[];
  /** Whether an agent acts, or stored work is judged. */
  isLive: boolean;
}

export type EvalOutcome = RunOutcome<EpisodeRow[]> & GateOutcome;

export const commandOf = (name: Evaluation["name"]): string => `are queue eval ${name}`;

/** The plan of an evaluation's run, and the `choices` that it was made with. */
export function storedEvaluation(name: Evaluation["name"], path: string): { plan: RunPlan; choices: JsonObject } {
  const plan = new RunFolder(path).readPlan();
  requireMadeBy(commandOf(name), plan, path);
  return { plan, choices: (plan.frontEnd?.settings ?? {}) as JsonObject };
}

/** Runs an evaluation's cases on the one runner, and holds them against its baseline. */
export async function evaluate(
  { name, cases: all, isLive }: Evaluation,
  request: EvalRequest,
  context: RunContext,
): Promise<EvalOutcome> {
  const { env, observer } = context;
  const unknown = request.ids?.find((id) => !all.some((each) => each.id === id));
  if (unknown !== undefined)
    throw new SetupError(`there is no case ${unknown}; there are ${all.map(({ id }) => id).join(", ")}`);
  const cases = new Map(all.filter(({ id }) => request.ids?.includes(id) ?? true).map((each) => [each.id, each]));
  // A sweep's notes are new each time, so it is also gated as a whole.
  const gatesWhole = name === "sweep" && !request.ids;
  const stored = openBaseline(`queue-${name}`, gatesWhole ? [WHOLE] : [...cases.keys()], request, observer.onWarning);

  const settings = isLive
    ? { ...request.settings, judgeModel: undefined }
    : { ...request.settings, subjects: [{ agent: "oracle", model: null }] };
  if (isLive) requireAgent(settings, env);
  const judge = createJudge(settings, env);
  if (settings.judgeModel?.startsWith("claude-code")) requireLogin(findClaude({ billing: settings.billing, env }));

  const redact = createRedactor(env);
  const prepared = Array.from(cases.values(), ({ id, scenario, inputs: given }) => {
    const { inputs, key } = sealInputs(given, redact);
    return {
      scenario,
      inputs,
      testCase: { source: { id }, params: {}, inputs: key, fingerprint: hash("sha256", `${id}\n${key}`) },
    };
  });
  const plan: RunPlan = {
    ...settings,
    version: FORMAT_VERSION,
    cases: prepared.map(({ testCase }) => testCase),
    frontEnd: { command: commandOf(name), settings: request.choices },
  };
  const cast: Cast = {
    models: isLive ? [pricedModelOf(settings, env)] : [],
    async play({ source, agent }, scenario, options) {
      const { instructions, maxSteps = options.maxSteps } = cases.get(source.id) as EvalCase;
      const subject = await createSubject(agent, { ...settings, env, instructions });
      return runEpisode(scenario, { ...options, ...subject, maxSteps, judge });
    },
  };
  const outputDir = request.outputDir ?? join(request.runsDir, `${basename(newRunPath())}-${name}`);
  const restore = async (begun: RunPlan): Promise<{ cases: typeof prepared; cast: Cast }> => {
    const today = new Set(plan.cases.map(({ fingerprint }) => fingerprint));
    const changed = begun.cases.find(({ fingerprint }) => !today.has(fingerprint));
    if (changed) throw new SetupError(`${changed.source.id} has changed since this run began; start a new run`);
    return { cases: prepared, cast };
  };
  const outcome = withRowsLoaded(
    await (request.resume
      ? resumeRun({ ...request.resume, restore }, context)
      : beginRun({ plan, cases: prepared, cast, outputDir }, context)),
  );
  return {
    ...outcome,
    ...applyGate(outcome, settings, { ...stored, gatesWhole, updates: request.updateBaseline === true }),
  };
}

function pricedModelOf(
  { subjects: [subject], provider, endpoint }: RunSettings,
  env: RunContext["env"],
): Cast["models"][0] {
  const model = subject?.model as string;
  return subject?.agent === "claude-code" ? likelyClaudePrice(model) : createModel(model, { provider, endpoint, env });
}
