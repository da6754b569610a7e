import { hash, randomBytes } from "node:crypto";
import { basename, join, resolve } from "node:path";
import { SetupError } from "@are-sim/core";
import {
  type Baseline,
  type BaselineUse,
  beginRun,
  type Case,
  countOf,
  createRedactor,
  type EpisodeRow,
  FORMAT_VERSION,
  type Limits,
  openBaseline,
  type Restore,
  type Results,
  type RunContext,
  RunFolder,
  type RunOutcome,
  type RunPlan,
  type RunSettings,
  resumeRun,
  sealInputs,
  withRowsLoaded,
} from "@are-sim/runner";
import { loadSuite } from "./file/load-suite.ts";
import { suggestion } from "./file/near-miss.ts";
import { fileNameOf, type Suite, type Task } from "./file/suite.ts";
import { renderSuiteReport, turnedOffIn } from "./report.ts";
import { type RunFacts, type SuiteResults, suiteResultsOf } from "./scoring/suite-results.ts";
import { sampleResultOf, taskResultOf } from "./scoring/task-result.ts";
import { storedSettingsShape } from "./stored-shapes.ts";
import { suiteCast } from "./suite-cast.ts";
import { TaskScenario } from "./task-scenario.ts";
import { type AgentFolder, captureAgentFolder } from "./workspace/agent-folder.ts";
import { startingFiles } from "./workspace/starting-files.ts";

export interface SuiteRequest extends BaselineUse {
  file: string;
  /** By default all. */
  taskIds?: readonly string[];
  /** In place of the suite's. */
  repeat?: number;
  usesJudge: boolean;
  runsDir: string;
  outputDir?: string;
  /** One subject. A model in it takes the place of the suite's. */
  settings: RunSettings;
}

export interface SuiteOutcome extends RunOutcome<EpisodeRow[]> {
  suite: Suite;
  results: Results & SuiteResults;
  baselinePath: string;
  /** As it was before the run. */
  baseline: Baseline | undefined;
}

/** What the plan keeps, so that a run can be resumed whatever has become of the suite's file. */
export interface Stored {
  suite: Suite;
  facts: RunFacts;
}

const COMMAND = "are suite run";
const MANY_SAMPLES = 5;

export async function runSuite(request: SuiteRequest, context: RunContext): Promise<SuiteOutcome> {
  const warn = (message: string): void => context.observer.onWarning(message);
  const whole = loadSuite(request.file, warn);
  const suite = { ...whole, tasks: chooseTasks(whole.tasks, request.taskIds) };
  const { baseline, baselinePath } = baselineFor(suite, request, warn);
  const path =
    request.outputDir ??
    join(request.runsDir, `${timestamp()}-${fileNameOf(suite.agent)}-${randomBytes(2).toString("hex")}`);
  const { inputs, key } = sealInputs(
    captureAgentFolder(suite.path, suite.exclude, resolve(request.runsDir)),
    createRedactor(context.env),
  );
  const folder = inputs as AgentFolder;

  const { settings } = request;
  const [{ agent, model } = { agent: "claude-code", model: null }] = settings.subjects;
  const isClaude = agent === "claude-code";
  const turnedOff = suite.tasks
    .map((task) => [task.id, startingFiles(folder, suite, task).turnedOff] as const)
    .filter(([, off]) => isClaude && off.length > 0);
  const facts: RunFacts = {
    run: basename(path),
    billing: isClaude ? (settings.billing ?? "subscription") : "api",
    model: model ?? undefined,
    judge_model: settings.judgeModel,
    runs_on: isClaude ? undefined : agent,
    settings_off: turnedOff.length > 0 ? Object.fromEntries(turnedOff) : undefined,
  };
  if (facts.settings_off)
    warn(
      `turned off in the agent's folder: ${turnedOffIn(facts).join(", ")}; trusted_settings in the suite keeps a setting`,
    );

  const judged = request.usesJudge ? suite.tasks.filter(({ rubric }) => rubric.length > 0).length : 0;
  const plan: RunPlan = {
    ...settings,
    ...judgeFor(suite, settings, judged > 0),
    version: FORMAT_VERSION,
    repeat: request.repeat ?? suite.repeat,
    cases: suite.tasks.map((task) => caseOf(suite, task, model, key)),
    frontEnd: { command: COMMAND, settings: { suite, facts } satisfies Stored },
  };
  if (plan.repeat > MANY_SAMPLES) {
    warn(
      `${plan.repeat} samples make ${countOf(plan.repeat * suite.tasks.length, "agent run")} and ${countOf(plan.repeat * judged, "judge run")}`,
    );
  }
  const outcome = await beginRun({ plan, outputDir: path, ...partsOf(plan, folder, baseline, context) }, context);
  return { ...withRowsLoaded(outcome), suite, baseline, baselinePath } as SuiteOutcome;
}

/** Runs the samples that have no verdict, on the suite and the agent's folder as they were. */
export async function resumeSuite(
  path: string,
  request: BaselineUse & { limits: Partial<Limits>; endpoint?: string },
  context: RunContext,
): Promise<SuiteOutcome> {
  const { frontEnd } = new RunFolder(path).readPlan();
  if (frontEnd?.command !== COMMAND)
    throw new SetupError(`${path} is no suite's run; go on with it by are-run --resume`);
  const { suite } = new RunFolder(path).readSettings<Stored>(storedSettingsShape);
  const { baseline, baselinePath } = baselineFor(suite, request, (message) => context.observer.onWarning(message));
  const restore: Restore = async (plan, folder) =>
    partsOf(plan, folder.readInputs(plan.cases[0]?.inputs ?? null) as AgentFolder, baseline, context);
  return {
    ...withRowsLoaded(await resumeRun({ path, restore, limits: request.limits, endpoint: request.endpoint }, context)),
    suite,
    baseline,
    baselinePath,
  } as SuiteOutcome;
}

export function baselineFor(
  { agent, tasks }: Suite,
  use: BaselineUse,
  warn: (message: string) => void,
): ReturnType<typeof openBaseline> {
  return openBaseline(
    agent,
    tasks.map(({ id }) => id),
    use,
    warn,
  );
}

function partsOf(
  plan: RunPlan,
  folder: AgentFolder,
  baseline: Baseline | undefined,
  { env }: RunContext,
): Awaited<ReturnType<Restore>> {
  const { suite, facts } = (plan.frontEnd as { settings: Stored }).settings;
  return {
    cases: plan.cases.map((testCase) => ({ testCase, scenario: TaskScenario, inputs: folder })),
    cast: suiteCast(plan, suite, (task) => startingFiles(folder, suite, task).entries, env),
    present(entries) {
      const rowsOf = ({ id }: Task): EpisodeRow[] => entries.flatMap(({ row }) => (row.scenario === id ? row : []));
      const results = suite.tasks.map((task) =>
        taskResultOf(
          task,
          rowsOf(task).map((row) => sampleResultOf(task, row)),
        ),
      );
      const extraResults = suiteResultsOf(suite, facts, results, baseline);
      return { extraResults, report: renderSuiteReport(extraResults) };
    },
  };
}

function chooseTasks(tasks: readonly Task[], ids: readonly string[] | undefined): Task[] {
  const known = tasks.map(({ id }) => id);
  const unknown = ids?.find((id) => !known.includes(id));
  if (unknown !== undefined) throw new SetupError(`unknown task ${unknown}${suggestion(unknown, known)}`);
  return tasks.filter(({ id }) => ids?.includes(id) ?? true);
}

/** The agent's folder and model are what is under test, so the fingerprint leaves them out and two versions can be compared. */
function caseOf({ copy_block, pass_mean }: Suite, task: Task, model: string | null, inputs: string | null): Case {
  const { id, prompt, checks, rubric, files } = task;
  return {
    source: { id },
    params: {},
    inputs,
    fingerprint: hash("sha256", JSON.stringify([id, prompt, checks, rubric, files, copy_block, pass_mean])),
    model: model ?? task.model,
    limits: { maxSteps: task.maxTurns, timeoutSeconds: task.timeoutSeconds },
    fileName: fileNameOf(id),
  };
}

/** Unless the command line names its provider, the judge is reached as the agent is: through Claude Code, or through the API. */
function judgeFor(
  suite: Suite,
  { subjects: [subject], judgeModel, judgeEndpoint, endpoint }: RunSettings,
  isNeeded: boolean,
): Pick<RunSettings, "judgeModel" | "judgeEndpoint"> {
  if (!isNeeded) return { judgeModel: undefined, judgeEndpoint };
  const name = judgeModel ?? suite.judge_model;
  // A bare name sent to the API would bill a key, in a run that says it bills the subscription.
  if (subject?.agent === "claude-code" && !/\/|^claude-code$/.test(judgeModel ?? ""))
    return { judgeModel: `claude-code/${name}`, judgeEndpoint: judgeEndpoint ?? endpoint };
  if (judgeModel) return { judgeModel, judgeEndpoint };
  const isAnthropic = (name: string): boolean => /^(anthropic\/|claude-)/.test(name);
  const sharesProvider = isAnthropic(suite.judge_model) && isAnthropic(subject?.model ?? suite.model);
  return { judgeModel: suite.judge_model, judgeEndpoint: judgeEndpoint ?? (sharesProvider ? endpoint : undefined) };
}

function timestamp(): string {
  return new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
}
