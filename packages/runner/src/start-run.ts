import type { Env, Subject } from "@are-sim/agents";
import { type JsonObject, SetupError } from "@are-sim/core";
import { assembleCast } from "./cast.ts";
import { newRunPath, RunFolder } from "./folder/run-folder.ts";
import { FORMAT_VERSION, type Limits, type RunPlan, type RunSettings } from "./plan.ts";
import { type LoadedScenario, prepareCases, restoreCases, type ScenarioLoader } from "./prepare.ts";
import { createRedactor } from "./redact.ts";
import { replayCast } from "./replay/replay-cast.ts";
import { Run, type RunObserver, type RunOutcome, type RunParts } from "./run.ts";

export interface RunContext {
  observer: RunObserver;
  signal: AbortSignal;
  env: Env;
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
export async function startRun(
  { scenarios, paramSets, settings, outputDir, subject }: RunRequest,
  context: RunContext,
): Promise<RunOutcome> {
  const { env, observer } = context;
  const cast = await assembleCast(settings, env, subject);
  const cases = await prepareCases(scenarios, paramSets, {
    redact: createRedactor(env),
    warn: (message) => observer.onWarning(message),
  });
  const plan: RunPlan = { version: FORMAT_VERSION, ...settings, cases: cases.map(({ testCase }) => testCase) };
  return beginRun({ plan, cases, cast, outputDir }, context);
}

export async function beginRun(
  { outputDir = newRunPath(), ...parts }: Pick<RunParts, "plan" | "cases" | "cast"> & { outputDir?: string },
  { observer, signal, env }: RunContext,
): Promise<RunOutcome> {
  const folder = new RunFolder(outputDir, createRedactor(env));
  const run = new Run({ ...parts, folder, observer, signal });
  await run.checkCases();
  folder.create(
    parts.plan,
    new Map(parts.cases.flatMap(({ testCase, inputs }) => (testCase.inputs ? [[testCase.inputs, inputs]] : []))),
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
  const cases = await restoreCases(plan.cases, load, folder);
  const changed = cases.find(({ testCase }, index) => testCase.fingerprint !== plan.cases[index]?.fingerprint);
  if (changed) {
    throw new SetupError(
      `${changed.testCase.source.id} has changed since this run began, so the rest would not be comparable; start a new run`,
    );
  }
  const cast = plan.replay ? replayCast(plan, plan.replay, env) : await assembleCast(plan, env);
  try {
    return await new Run({ plan, folder, cases, cast, observer, signal }, folder.reopen()).execute();
  } finally {
    folder.release();
  }
}
