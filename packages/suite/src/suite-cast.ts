import { basename } from "node:path";
import { claudeInFolder, createModel, type Env, findClaude, isRedirected, toolLoop } from "@are-sim/agents";
import { type EpisodeOptions, type Model, messageOf, runEpisode, SetupError, type TraceRecord } from "@are-sim/core";
import { type Cast, type RunPlan, redirectedJudge, stemOf } from "@are-sim/runner";
import type { Suite, Task } from "./file/suite.ts";
import { type Sample, TaskScenario } from "./task-scenario.ts";
import type { Entry, Twins } from "./workspace/entries.ts";
import { watchGrowth } from "./workspace/growth.ts";
import { instructionsIn } from "./workspace/instructions.ts";
import { SavedWorkspace } from "./workspace/saved-workspace.ts";
import { DiskWorkspace, MemoryWorkspace, type Workspace } from "./workspace/workspaces.ts";

const JUDGE_SECONDS = 300;

/** Makes a sample's workspace, and the agent that works in it. */
type Stager = (
  task: Task,
  model: string,
  entries: readonly Entry[],
) => { workspace: Workspace; options: EpisodeOptions };

/** Refuses a missing program or key before anything is spent. `startOf` gives a task's starting files. */
export function suiteCast(plan: RunPlan, suite: Suite, startOf: (task: Task) => readonly Entry[], env: Env): Cast {
  const { subjects, provider, endpoint, billing = "subscription" } = plan;
  const kind = subjects[0]?.agent;
  const models = new Map<string, Model>();
  let stage: Stager;
  if (kind === "default" || kind === "react") {
    for (const { model = "" } of plan.cases)
      models.set(model, models.get(model) ?? createModel(model, { provider, endpoint, env }));
    stage = (_task, model, entries) => {
      const workspace = new MemoryWorkspace(entries, suite);
      return {
        workspace,
        options: { agent: toolLoop(kind, instructionsIn(workspace.start)), model: models.get(model) },
      };
    };
  } else if (kind === "claude-code") stage = claudeStager(plan, suite, env);
  else throw new SetupError(`a suite runs on claude-code, default or react, not on ${kind}`);
  const judge = judgeOf(plan, env);
  const tasks = new Map(suite.tasks.map((task) => [task.id, task]));
  const twins: Twins = new Map();

  return {
    models: [...models.values()].slice(0, 1),
    redirected: [
      ...(kind === "claude-code" ? [kind] : [...models.keys()]).filter((name) =>
        isRedirected(name, { provider, endpoint, billing, env }),
      ),
      ...redirectedJudge(plan, env),
    ],
    async play(spec, _scenario, given, folder) {
      const task = tasks.get(spec.source.id) as Task;
      const { workspace, options } = stage(task, spec.agent.model as string, startOf(task));
      const trace: TraceRecord[] = [];
      const sample: Sample = {
        suite,
        task,
        billing,
        workspace,
        trace,
        redact: folder.redact,
        saved: new SavedWorkspace(folder, stemOf(spec), basename(suite.path), twins),
      };
      class SampleScenario extends TaskScenario {
        override readonly sample = sample;
      }
      Object.defineProperty(SampleScenario, "name", { value: task.id });
      const write = (record: TraceRecord): void => {
        trace.push(record);
        given.sink?.write(record);
      };
      const growth = workspace.path === null ? undefined : watchGrowth(workspace.path, given.signal);
      try {
        sample.saved.saveStart(workspace);
        return await runEpisode(SampleScenario, {
          ...given,
          inputs: null,
          ...options,
          judge,
          judgingSeconds: JUDGE_SECONDS,
          sink: { write },
          signal: growth?.signal ?? given.signal,
        });
      } finally {
        growth?.stop();
        workspace.dispose();
      }
    },
  };
}

function judgeOf({ judgeModel, judgeEndpoint, billing }: RunPlan, env: Env): Model | undefined {
  if (judgeModel === undefined) return undefined;
  try {
    return createModel(judgeModel, { endpoint: judgeEndpoint, billing, env });
  } catch (cause) {
    throw new SetupError(`the judge needs another --judge_model, or --no-judge: ${messageOf(cause)}`, { cause });
  }
}

function claudeStager({ endpoint, billing }: RunPlan, suite: Suite, env: Env): Stager {
  const installation = findClaude({ endpoint, billing, env });
  const runsKeyHelper = billing === "api" && suite.trusted_settings.includes("apiKeyHelper");
  if (billing === "api" && !installation.env.ANTHROPIC_API_KEY && !runsKeyHelper)
    throw new SetupError("--billing api needs ANTHROPIC_API_KEY");
  return (task, model, entries) => {
    const workspace = new DiskWorkspace(basename(suite.path), entries);
    const folder = {
      path: workspace.path,
      scratch: workspace.scratch.path,
      allowedTools: suite.allowed_tools,
      disallowedTools: suite.disallowed_tools,
      settingSources: suite.setting_sources.replace(/\s/g, ""),
      openPaths: task.openPaths,
      runsHooks: suite.trusted_settings.includes("hooks"),
      runsKeyHelper,
    };
    const agent = claudeInFolder({
      installation,
      model: model.replace(/^anthropic\//, ""),
      maxTurns: task.maxTurns,
      folder,
    });
    // Claude Code counts the turns itself, and leaves its subagents' out.
    return { workspace, options: { agent, subject: "claude-code", maxSteps: Number.POSITIVE_INFINITY } };
  };
}
