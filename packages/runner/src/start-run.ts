import type { Subject } from "@are-sim/agents";
import { type JsonObject, SetupError } from "@are-sim/core";
import { assembleCast } from "./cast.ts";
import { newRunPath, RunFolder } from "./folder/run-folder.ts";
import { FORMAT_VERSION, type Limits, type RunPlan, type RunSettings } from "./plan.ts";
import { fingerprintOf, type LoadedScenario, type PreparedCase, prepareCases, type ScenarioLoader } from "./prepare.ts";
import { createRedactor } from "./redact.ts";
import { Run, type RunObserver, type RunOutcome } from "./run.ts";

export interface RunContext {
  observer: RunObserver;
  signal: AbortSignal;
  env: NodeJS.ProcessEnv;
}

export interface RunRequest {
  scenarios: readonly LoadedScenario[];
  /** Each scenario runs once with each set. */
  paramSets: readonly JsonObject[];
  settings: RunSettings;
  outputDir?: string;
  /** An agent that no name can stand for, such as a client that has yet to connect. */
  subject?: Subject;
}

/** Runs scenarios by subjects by repeats into a new run folder. */
export async function startRun(request: RunRequest, { observer, signal, env }: RunContext): Promise<RunOutcome> {
  const redact = createRedactor(env);
  const cast = await assembleCast(request.settings, env, request.subject);
  const cases = await prepareCases(request.scenarios, request.paramSets, {
    redact,
    warn: (message) => observer.onWarning(message),
  });
  const plan: RunPlan = { version: FORMAT_VERSION, ...request.settings, cases: cases.map(({ testCase }) => testCase) };
  const folder = new RunFolder(request.outputDir ?? newRunPath(), redact);
  const run = new Run({ plan, folder, cases, cast, observer, signal });
  await run.checkCases();

  folder.create(
    plan,
    new Map(cases.flatMap(({ testCase, inputsText = "" }) => (testCase.inputs ? [[testCase.inputs, inputsText]] : []))),
  );
  try {
    return await run.execute();
  } catch (error) {
    if (error instanceof SetupError && folder.readJournal().length === 0) folder.discard();
    throw error;
  } finally {
    folder.release();
  }
}

export interface ResumeRequest {
  path: string;
  load: ScenarioLoader;
  /** In place of the stored ones. */
  limits: Partial<Limits>;
}

/** Runs the episodes of a stored run that have no verdict, on the inputs that it captured. */
export async function resumeRun(
  { path, load, limits }: ResumeRequest,
  { observer, signal, env }: RunContext,
): Promise<RunOutcome> {
  const folder = new RunFolder(path, createRedactor(env));
  const stored = folder.readPlan();
  const plan = { ...stored, limits: { ...stored.limits, ...limits } };
  const cases: PreparedCase[] = [];
  for (const testCase of plan.cases) {
    const loaded = await load(testCase.source);
    const inputs = folder.readInputs(testCase.inputs);
    if (fingerprintOf(loaded, testCase.params, inputs) !== testCase.fingerprint) {
      throw new SetupError(
        `${testCase.source.id} has changed since this run began, so the rest would not be comparable; start a new run`,
      );
    }
    cases.push({ testCase, scenario: loaded.scenario, inputs });
  }
  const cast = await assembleCast(plan, env);
  try {
    return await new Run({ plan, folder, cases, cast, observer, signal }, folder.reopen()).execute();
  } finally {
    folder.release();
  }
}
