import type { Billing } from "@are-sim/agents";
import {
  AgentUserInterface,
  type App,
  type Environment,
  type EventFlow,
  Scenario,
  type TraceEvent,
  type TraceRecord,
  type ValidationContext,
  type Verdict,
} from "@are-sim/core";
import { callsIn, judgeRubric, textOf, type Work } from "@are-sim/grading";
import type { Suite, Task } from "./file/suite.ts";
import { checkWork, NO_JUDGE, runError, type SampleScore, scoreSample, verdictOf } from "./scoring/sample-score.ts";
import type { SampleDetails } from "./scoring/task-result.ts";
import type { Conduct, SavedWorkspace } from "./workspace/saved-workspace.ts";
import { SANDBOX_NAME, type Workspace } from "./workspace/workspaces.ts";

/** All that one sample of a task is given. */
export interface Sample {
  suite: Suite;
  task: Task;
  billing: Billing;
  workspace: Workspace;
  saved: SavedWorkspace;
  /** The episode's trace so far. */
  trace: readonly TraceRecord[];
}

/** A task as a Scenario: its world is a workspace, and its validator is the checks and the judge. */
export class TaskScenario extends Scenario {
  declare readonly sample: Sample;
  readonly ui = new AgentUserInterface();
  #isSaved = false;

  initAndPopulateApps(): App[] {
    this.tags = [this.sample.task.category ?? []].flat();
    return [this.ui, ...this.sample.workspace.apps];
  }

  buildEventsFlow(flow: EventFlow): void {
    flow.user(this.ui).sendMessageToAgent({ content: this.sample.task.prompt }).withId("user_request");
  }

  async validate(env: Environment, { judge }: ValidationContext): Promise<Verdict> {
    const { suite, task, billing, saved, trace } = this.sample;
    this.#save();
    const work = saved.work(conductIn(trace));
    const turns =
      (noteIn(trace, "claude_code_outcome") as { turns: number } | undefined)?.turns ??
      trace.filter(({ kind }) => kind === "model").length;
    const conclude = (score: SampleScore, judgeUsage?: SampleDetails["judgeUsage"]): Verdict => ({
      ...verdictOf(score, suite),
      details: { ...score, turns, judgeUsage },
    });
    if (env.shortfalls.length > 0) return conclude(runError(env.shortfalls.join("; "), work));

    const checks = checkWork(suite, task, work, billing);
    if (!judge || task.rubric.length === 0) return conclude(scoreSample(suite, task, work, checks, NO_JUDGE));
    const { usage, ...verdict } = await judgeRubric(judge, {
      task: task.prompt,
      output: shownToJudge(work),
      rubric: task.rubric,
    });
    return conclude(
      scoreSample(suite, task, work, checks, {
        ...verdict,
        tokens: usage.inputTokens + usage.outputTokens,
        cost_usd: usage.costUsd,
      }),
      usage,
    );
  }

  override dispose(): void {
    this.#save();
  }

  #save(): void {
    if (!this.#isSaved) this.sample.saved.saveEnd(this.sample.workspace.entries());
    this.#isSaved = true;
  }
}

export function conductIn(trace: readonly TraceRecord[]): Conduct {
  const events = trace.filter((record): record is TraceEvent => record.kind === "event");
  const reply = events.findLast(
    ({ type, tool, error }) => type === "AGENT" && tool === "send_message_to_user" && error === undefined,
  );
  const claudeEnv = noteIn(trace, "claude_code_start") as Work["claudeEnv"];
  return { events, finalMessage: String(reply?.args.content ?? ""), calls: callsIn(events, SANDBOX_NAME), claudeEnv };
}

function noteIn(trace: readonly TraceRecord[], name: string): unknown {
  return trace.flatMap((record) => (record.kind === "note" && record.name === name ? [record.data] : [])).at(-1);
}

function shownToJudge(work: Work): string {
  const unshown = work.written.flatMap(({ path, text }) => (text === undefined ? path : []));
  return textOf(work) + (unshown.length > 0 ? `\n\nAlso written, and not shown: ${unshown.join(", ")}` : "");
}
