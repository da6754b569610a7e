import { hash } from "node:crypto";
import { type Case, countOf, FORMAT_VERSION, type RunPlan, type RunSettings } from "@are-sim/runner";
import { fileNameOf, type Suite, type Task } from "./file/suite.ts";
import { turnedOffIn } from "./report.ts";
import type { RunFacts } from "./scoring/suite-results.ts";
import type { AgentFolder } from "./workspace/agent-folder.ts";
import { startingFiles } from "./workspace/starting-files.ts";

export interface SuiteChoices {
  /** In place of the suite's. */
  repeat?: number;
  usesJudge: boolean;
  /** One subject. A model in it takes the place of the suite's. */
  settings: RunSettings;
}

/** What the plan keeps, so that a run can be resumed whatever has become of the suite's file. */
export interface Stored {
  suite: Suite;
  facts: RunFacts;
}

export const COMMAND = "are suite run";
const MANY_SAMPLES = 5;

/** `key` is the hash under which the run stores the agent's `folder`. */
export function planSuite(
  suite: Suite,
  request: SuiteChoices,
  { name, folder, key }: { name: string; folder: AgentFolder; key: string | null },
  warn: (message: string) => void,
): RunPlan {
  const { settings } = request;
  const [{ agent, model } = { agent: "claude-code", model: null }] = settings.subjects;
  const isClaude = agent === "claude-code";
  const turnedOff = suite.tasks
    .map((task) => [task.id, startingFiles(folder, suite, task).turnedOff] as const)
    .filter(([, off]) => isClaude && off.length > 0);
  const facts: RunFacts = {
    run: name,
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
  return plan;
}

export function storedIn({ frontEnd }: RunPlan): Stored {
  return (frontEnd as { settings: Stored }).settings;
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
