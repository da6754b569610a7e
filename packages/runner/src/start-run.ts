import type { Env, Subject } from "@are-sim/agents";
import { createRedactor } from "@are-sim/agents";
import { checkSetUp, type JsonObject, SetupError } from "@are-sim/core";
import { assembleCast } from "./cast.ts";
import { newRunPath } from "./folder/names.ts";
import type { OpenJournal } from "./folder/open-journal.ts";
import { RunFolder } from "./folder/run-folder.ts";
import { enterKilledAttempts } from "./killed-attempts.ts";
import { guarded } from "./loops/guard.ts";
import { FORMAT_VERSION, type Limits, type RunPlan, type RunSettings } from "./plan.ts";
import { type LoadedScenario, prepareCases, restoreCases, type ScenarioLoader } from "./prepare.ts";
import { replayCast } from "./replay/replay-cast.ts";
import { Run, type RunObserver, type RunParts } from "./run.ts";
import { inScenario } from "./source-location.ts";
import type { RunOutcome } from "./store-results.ts";

export interface RunContext {
  observer: RunObserver;
  signal: AbortSignal;
  env: Env;
  executor?: RunParts["executor"];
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
    signal: context.signal,
    timeoutSeconds: settings.limits.timeoutSeconds,
  });
  const plan: RunPlan = {
    version: FORMAT_VERSION,
    ...settings,
    identities: cast.identities,
    cases: cases.map(({ testCase }) => testCase),
  };
  return beginRun({ plan, cases, cast, outputDir, isResumable: !subject }, context);
}

export async function beginRun(
  {
    outputDir = newRunPath(),
    ...parts
  }: Pick<RunParts, "plan" | "cases" | "cast" | "isResumable" | "present"> & { outputDir?: string },
  { observer, signal, env, executor }: RunContext,
): Promise<RunOutcome> {
  const folder = new RunFolder(outputDir, createRedactor(env));
  await checkCases(parts, signal);
  const inputs = new Map(
    parts.cases.flatMap(({ testCase, inputs }) => (testCase.inputs ? [[testCase.inputs, inputs]] : [])),
  );
  let journal: OpenJournal | undefined;
  try {
    journal = folder.create(parts.plan, inputs);
    return await new Run({ ...parts, folder, observer, signal, executor }, journal).execute();
  } catch (error) {
    if (error instanceof SetupError && journal?.isEmpty) folder.discard();
    throw error;
  } finally {
    folder.release();
  }
}

/** With several cases, one could spend before another's mistake in set-up shows. */
async function checkCases({ plan, cases }: Pick<RunParts, "plan" | "cases">, signal: AbortSignal): Promise<void> {
  if (cases.length < 2 || plan.replay || plan.frontEnd || plan.subjects.every(({ agent }) => agent === "oracle"))
    return;
  for (const { scenario, testCase, inputs } of cases) {
    const { params, source } = testCase;
    const { timeoutSeconds } = plan.limits;
    const options = { params, inputs, seed: plan.seed, locatesEvents: true, timeoutSeconds, signal };
    await guarded(options, (all) => checkSetUp(scenario, all)).catch((error) => {
      throw inScenario(error, source);
    });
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
  { observer, signal, env, executor }: RunContext,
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
    const journal = folder.reopen(plan);
    // Workers outlive a submitter, and give their own account of those attempts.
    if (!executor) enterKilledAttempts(plan, folder, journal);
    return await new Run({ ...parts, plan, folder, observer, signal, executor }, journal).execute();
  } finally {
    folder.release();
  }
}

const PLAIN_COMMAND = "are-run";

/** Only the command that began a run knows how to make its scenarios again. */
export function requireMadeBy(command: string, { frontEnd }: RunPlan, path: string): void {
  const maker = frontEnd?.command ?? PLAIN_COMMAND;
  if (maker !== command) throw new SetupError(`${path} was made by ${maker}, which alone can go on with it`);
}

/** For a run of ordinary scenarios. */
export function restoreScenarios(load: ScenarioLoader, env: Env): Restore {
  return async (plan, folder) => {
    requireMadeBy(PLAIN_COMMAND, plan, folder.path);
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
