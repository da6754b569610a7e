import { randomBytes } from "node:crypto";
import { basename, join, resolve } from "node:path";
import { SetupError } from "@are-sim/core";
import { reading, shaped } from "@are-sim/files";
import {
  type Baseline,
  type BaselineUse,
  countOf,
  createRedactor,
  type EpisodeRow,
  type ModelChoice,
  openBaseline,
  planMadeBy,
  type Results,
  type ResumeRequest,
  type RunContext,
  type RunOutcome,
  type RunSettings,
  resumeRun,
  sealInputs,
  settingsIn,
  startRun,
  withRowsLoaded,
} from "@are-sim/runner";
import * as z from "zod";
import { loadSuite } from "./file/load-suite.ts";
import { suggestion } from "./file/near-miss.ts";
import { fileNameOf, type Suite, type Task } from "./file/suite.ts";
import { turnedOffIn } from "./report.ts";
import { provenanceShape, type RunFacts, type SuiteResults } from "./scoring/suite-results.ts";
import { storedSettingsShape } from "./stored-shapes.ts";
import { isClaude, judgeFor, type SuiteSettings, worksOnDisk } from "./suite-settings.ts";
import { COMMAND, openSuiteSource, suiteSource } from "./suite-source.ts";
import { type AgentFolder, captureAgentFolder } from "./workspace/agent-folder.ts";
import { startingFiles } from "./workspace/starting-files.ts";

const MANY_SAMPLES = 5;

export interface SuiteRequest extends BaselineUse {
  file: string;
  /** By default all. */
  taskIds?: readonly string[];
  /** One subject. A model in it takes the place of the suite's. */
  settings: RunSettings;
  /** These take the place of the suite's. `false` is no judge at all. */
  repeat?: number;
  judge: Partial<ModelChoice> | false;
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
  const {
    env,
    emitter: { warn },
  } = context;
  const whole = loadSuite(request.file, warn);
  const suite = { ...whole, tasks: chooseTasks(whole.tasks, request.taskIds) };
  const { baseline, baselinePath } = baselineFor(suite, request, warn);
  const outputDir =
    request.outputDir ??
    join(request.runsDir, `${timestamp()}-${fileNameOf(suite.agent)}-${randomBytes(2).toString("hex")}`);
  const folder = sealInputs(
    captureAgentFolder(suite.path, suite.exclude, resolve(request.runsDir)),
    createRedactor(env),
  );
  const facts = factsOf(suite, request, basename(outputDir), folder.captured as AgentFolder);
  if (facts.settings_off)
    warn(
      `turned off in the agent's folder: ${turnedOffIn(facts).join(", ")}; trusted_settings in the suite keeps a setting`,
    );

  const { repeat = suite.repeat, judge } = request;
  const judged = judge ? suite.tasks.filter(({ rubric }) => rubric.length > 0).length : 0;
  if (repeat > MANY_SAMPLES)
    warn(
      `${repeat} samples make ${countOf(repeat * suite.tasks.length, "agent run")} and ${countOf(repeat * judged, "judge run")}`,
    );
  const models = { judge: judge && judged > 0 ? judgeFor(suite, request.settings, judge) : undefined };
  const settings = { ...request.settings, repeat, models };
  const source = suiteSource({ suite, facts }, settings, { env, baseline }, folder);
  const outcome = await startRun({ source, settings, outputDir }, context);
  return { ...withRowsLoaded(outcome), suite, baseline, baselinePath } as SuiteOutcome;
}

/** Runs the samples that have no verdict, on the suite and the agent's folder as they were. */
export async function resumeSuite(request: BaselineUse & ResumeRequest, context: RunContext): Promise<SuiteOutcome> {
  const plan = await planMadeBy(COMMAND, request.path, context);
  const { suite } = settingsIn<SuiteSettings>(plan, storedSettingsShape);
  const { baseline, baselinePath } = baselineFor(suite, request, context.emitter.warn);
  const openSource: RunContext["openSource"] = (resumed) => openSuiteSource(resumed, { env: context.env, baseline });
  const outcome = await resumeRun(request, { ...context, openSource });
  return { ...withRowsLoaded(outcome), suite, baseline, baselinePath } as SuiteOutcome;
}

function factsOf(suite: Suite, { settings }: SuiteRequest, run: string, folder: AgentFolder): RunFacts {
  const [subject] = settings.subjects;
  const turnedOff = (worksOnDisk(settings) ? suite.tasks : [])
    .map((task) => [task.id, startingFiles(folder, suite, task).turnedOff] as const)
    .filter(([, off]) => off.length > 0);
  return {
    run,
    billing: isClaude(settings) ? (settings.billing ?? "subscription") : "api",
    model: subject?.model ?? undefined,
    judge_model: settings.models?.judge?.model,
    runs_on: worksOnDisk(settings) ? undefined : subject?.agent,
    settings_off: turnedOff.length > 0 ? Object.fromEntries(turnedOff) : undefined,
  };
}

export function baselineFor(
  { agent, tasks }: Suite,
  use: BaselineUse,
  warn: (message: string) => void,
): ReturnType<typeof openBaseline> {
  const opened = openBaseline(
    agent,
    tasks.map(({ id }) => id),
    use,
    warn,
  );
  reading(opened.baselinePath, () => shaped(z.record(z.string(), provenanceShape), { ...opened.baseline }));
  return opened;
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
