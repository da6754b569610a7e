import type { Env, Subject } from "@are-sim/agents";
import { createRedactor } from "@are-sim/agents";
import { type JsonObject, SetupError } from "@are-sim/core";
import { assembleCast } from "./cast.ts";
import { newRunPath } from "./folder/names.ts";
import { RunFolder } from "./folder/run-folder.ts";
import { FORMAT_VERSION, type Limits, type RunPlan, type RunSettings } from "./plan.ts";
import { type LoadedScenario, prepareCases, restoreCases, type ScenarioLoader } from "./prepare.ts";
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
  const plan: RunPlan = {
    version: FORMAT_VERSION,
    ...settings,
    identities: cast.identities,
    cases: cases.map(({ testCase }) => testCase),
  };
  return beginRun({ plan, cases, cast, outputDir }, context);
}

export async function beginRun(
  {
    outputDir = newRunPath(),
    ...parts
  }: Pick<RunParts, "plan" | "cases" | "cast" | "executor" | "present"> & { outputDir?: string },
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

/** Makes a stored plan's cases and cast again. */
export type Restore = (
  plan: RunPlan,
  folder: RunFolder,
) => Promise<Pick<RunParts, "cases" | "cast" | "executor" | "present">>;

export interface ResumeRequest {
  path: string;
  restore: Restore;
  /** In place of the stored ones. */
  limits: Partial<Limits>;
  endpoint?: string;
}

/** Runs the episodes of a stored run that have no verdict, on the inputs that it captured. */
export async function resumeRun(
  { path, restore, limits, endpoint }: ResumeRequest,
  { observer, signal, env }: RunContext,
): Promise<RunOutcome> {
  const folder = new RunFolder(path, createRedactor(env));
  const stored = folder.readPlan();
  const plan = { ...stored, endpoint: endpoint ?? stored.endpoint, limits: { ...stored.limits, ...limits } };
  const parts = await restore(plan, folder);
  for (const [subject, identity] of Object.entries(parts.cast.identities ?? {})) {
    const was = stored.identities?.[subject];
    if (was !== identity)
      throw new SetupError(`${subject} ran ${was}, and would now run ${identity}; restore that, or start a new run`);
  }
  try {
    return await new Run({ ...parts, plan, folder, observer, signal }, folder.reopen()).execute();
  } finally {
    folder.release();
  }
}

/** For a run of ordinary scenarios. */
export function restoreScenarios(load: ScenarioLoader, env: Env): Restore {
  return async (plan, folder) => {
    if (plan.frontEnd)
      throw new SetupError(`${folder.path} was made by ${plan.frontEnd.command}, which alone can go on with it`);
    const cases = await restoreCases(plan.cases, load, folder);
    const changed = cases.find(({ testCase }, index) => testCase.fingerprint !== plan.cases[index]?.fingerprint);
    if (changed) {
      throw new SetupError(
        `${changed.testCase.source.id} has changed since this run began, so the rest would not be comparable; start a new run`,
      );
    }
    return { cases, cast: plan.replay ? replayCast(plan, plan.replay, env) : await assembleCast(plan, env) };
  };
}
