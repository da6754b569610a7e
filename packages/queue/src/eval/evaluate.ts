import { basename, join } from "node:path";
import {
  type BaselineUse,
  type EpisodeRow,
  newRunPath,
  openBaseline,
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
import { applyGate, type GateOutcome, WHOLE } from "./gate.ts";

export interface EvalRequest extends BaselineUse {
  /** One subject. With no judge, nothing is judged. */
  settings: RunSettings;
  runsDir: string;
  outputDir?: string;
  /** A run to go on with, whose own settings then hold. */
  resume?: ResumeRequest;
}

export type EvalOutcome = RunOutcome<EpisodeRow[]> & GateOutcome;

/** Runs an evaluation's cases, and holds them against its baseline. */
export async function evaluate(given: EvalSettings, request: EvalRequest, context: RunContext): Promise<EvalOutcome> {
  const { name } = given;
  const { resume, runsDir, outputDir = join(runsDir, `${basename(newRunPath())}-${name}`) } = request;
  const begun = resume && (await planMadeBy(`are queue eval ${name}`, resume.path, context));
  const settings = isLive(given)
    ? { ...request.settings, models: {} }
    : { ...request.settings, subjects: [{ agent: "oracle", model: null }], agents: {} };
  const source = evalSource(given, settings, context);
  // A sweep's notes are new each time, so it is also gated as a whole.
  const gatesWhole = name === "sweep" && !((begun?.source.settings as EvalSettings | undefined) ?? given).task;
  const ids = begun?.cases.map(({ scenario }) => scenario) ?? source.ids();
  const stored = openBaseline(`queue-${name}`, gatesWhole ? [WHOLE] : ids, request, context.emitter.warn);
  const outcome = withRowsLoaded(
    await (resume ? resumeRun(resume, context) : startRun({ source, settings, outputDir }, context)),
  );
  return { ...outcome, ...applyGate(outcome, { ...stored, gatesWhole, updates: request.updateBaseline === true }) };
}
