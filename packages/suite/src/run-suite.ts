import { randomBytes } from "node:crypto";
import { basename, join, resolve } from "node:path";
import { SetupError } from "@are-sim/core";
import {
  type Baseline,
  type BaselineUse,
  beginRun,
  createRedactor,
  type EpisodeRow,
  type Limits,
  openBaseline,
  type Restore,
  type Results,
  type RunContext,
  RunFolder,
  type RunOutcome,
  type RunPlan,
  requireMadeBy,
  resumeRun,
  sealInputs,
  withRowsLoaded,
} from "@are-sim/runner";
import { loadSuite } from "./file/load-suite.ts";
import { suggestion } from "./file/near-miss.ts";
import { fileNameOf, type Suite, type Task } from "./file/suite.ts";
import { renderSuiteReport } from "./report.ts";
import { type SuiteResults, suiteResultsOf } from "./scoring/suite-results.ts";
import { sampleResultOf, taskResultOf } from "./scoring/task-result.ts";
import { storedSettingsShape } from "./stored-shapes.ts";
import { suiteCast } from "./suite-cast.ts";
import { COMMAND, planSuite, type Stored, type SuiteChoices, storedIn } from "./suite-plan.ts";
import { TaskScenario } from "./task-scenario.ts";
import { type AgentFolder, captureAgentFolder } from "./workspace/agent-folder.ts";
import { startingFiles } from "./workspace/starting-files.ts";

export interface SuiteRequest extends BaselineUse, SuiteChoices {
  file: string;
  /** By default all. */
  taskIds?: readonly string[];
  runsDir: string;
  outputDir?: string;
}

export interface SuiteOutcome extends RunOutcome<EpisodeRow[]> {
  suite: Suite;
  results: Results & SuiteResults;
  baselinePath: string;
  /** As it was before the run. */
  baseline: Baseline | undefined;
}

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

  const plan = planSuite(suite, request, { name: basename(path), folder, key }, warn);
  const outcome = await beginRun({ plan, outputDir: path, ...partsOf(plan, folder, baseline, context) }, context);
  return { ...withRowsLoaded(outcome), suite, baseline, baselinePath } as SuiteOutcome;
}

/** Runs the samples that have no verdict, on the suite and the agent's folder as they were. */
export async function resumeSuite(
  path: string,
  request: BaselineUse & { limits: Partial<Limits>; endpoint?: string },
  context: RunContext,
): Promise<SuiteOutcome> {
  requireMadeBy(COMMAND, new RunFolder(path).readPlan(), path);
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
  const { suite, facts } = storedIn(plan);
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

function timestamp(): string {
  return new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
}
