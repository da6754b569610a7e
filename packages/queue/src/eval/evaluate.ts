import { basename, join } from "node:path";
import {
  type BaselineUse,
  type EpisodeRow,
  type GateOutcome,
  newRunPath,
  openGate,
  planMadeBy,
  type ResumeRequest,
  type RunContext,
  type RunOutcome,
  type RunSettings,
  resumeRun,
  startRun,
  withRowsLoaded,
} from "@are-sim/runner";
import { evalSource } from "./eval-source.ts";
import { type EvalSettings, isLive } from "./evaluation.ts";

export interface EvalRequest extends BaselineUse {
  /** One subject. With no judge, nothing is judged. */
  settings: RunSettings;
  runsDir: string;
  outputDir?: string;
  /** A run to go on with, whose own settings then hold. */
  resume?: ResumeRequest;
}

export type EvalOutcome = RunOutcome<EpisodeRow[]> & { gated: GateOutcome };

/** Runs an evaluation's cases, and holds them against its baseline. */
export async function evaluate(given: EvalSettings, request: EvalRequest, context: RunContext): Promise<EvalOutcome> {
  const { name } = given;
  const { resume, runsDir, outputDir = join(runsDir, `${basename(newRunPath())}-${name}`) } = request;
  if (resume) await planMadeBy(`are queue eval ${name}`, resume.path, context);
  const settings = isLive(given)
    ? { ...request.settings, models: {} }
    : { ...request.settings, subjects: [{ agent: "oracle", model: null }], agents: {} };
  const source = evalSource(given, settings, context);
  const { baselinePath = join(request.baselinesDir, `queue-${name}.json`) } = request;
  const gated = { ...context, gate: openGate({ ...request, baselinePath }) };
  const outcome = await (resume ? resumeRun(resume, gated) : startRun({ source, settings, outputDir }, gated));
  return withRowsLoaded(outcome) as EvalOutcome;
}
