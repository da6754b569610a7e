import { createRedactor, createSubject } from "@are-sim/agents";
import type { Agent, AgentHandle, TraceRecord } from "@are-sim/core";
import {
  assembleCast,
  beginRun,
  FORMAT_VERSION,
  type RunContext,
  type RunPlan,
  type RunSettings,
  sealInputs,
} from "@are-sim/runner";
import { cleanMarkdown } from "../cleaning/index.ts";
import { attemptsUnderOldNames } from "../folder/renamed.ts";
import type { Places } from "../places.ts";
import type { Services } from "../services.ts";
import { type Attempt, issuesBegunIn, TRACE_NAME } from "./attempts.ts";
import { instructionsFor } from "./instructions.ts";
import { knownAddresses } from "./known-addresses.ts";
import type { NoteTask } from "./note.ts";
import { type Skill, Skills } from "./skills.ts";
import { taskScenario } from "./task-scenario.ts";

export interface AttemptRequest {
  task: NoteTask;
  fingerprint: string;
  /** With the task's own model, and what is left of its budget. */
  settings: RunSettings;
  skills: readonly Skill[];
  services: Services;
  places: Places;
  earlier: readonly Attempt[];
  path: string;
}

/** Runs a task once, as a run of one episode. All that came of it is then in the folder `path`. */
export async function runAttempt(request: AttemptRequest, { observer, signal, env }: RunContext): Promise<void> {
  const { task, fingerprint, settings, skills, services, places, earlier, path } = request;
  const redact = createRedactor(env);
  const instructions = instructionsFor(task.type, skills, earlier.length > 0);
  const { agent, ...subject } = await createSubject(settings.subjects[0] as RunSettings["subjects"][0], {
    ...settings,
    env,
    instructions,
  });

  const trace: TraceRecord[] = [];
  let payer: AgentHandle | undefined;
  const payingAgent: Agent = async (handle) => {
    payer = handle;
    await agent?.(handle);
  };
  const issues = {
    clean: (text: string) => cleanMarkdown(redact(text), { isKnownUrl: knownAddresses(trace) }).text,
    earlierIssues: () => issuesBegunIn([...earlier, ...attemptsUnderOldNames(fingerprint, places)]),
  };
  const apps = services.appsFor(task.type, issues, () => payer);
  const scenario = taskScenario(redact(task.prompt), skills.length > 0 ? [...apps, new Skills(skills)] : apps);
  const { inputs, key } = sealInputs({ type: task.type, prompt: task.prompt }, redact);
  const testCase = { source: { id: "queue_task" }, params: {}, inputs: key, fingerprint, fileName: TRACE_NAME };
  const plan: RunPlan = {
    ...settings,
    version: FORMAT_VERSION,
    cases: [testCase],
    frontEnd: { command: "are queue run", settings: null },
  };
  await beginRun(
    {
      plan,
      cases: [{ testCase, scenario, inputs }],
      cast: await assembleCast(settings, env, { ...subject, agent: agent && payingAgent }),
      outputDir: path,
      isResumable: false,
      // The usual report quotes the reply as it came, and this folder may be inside a vault.
      present: () => ({ extraResults: {}, report: "See the [transcript](../transcript.md).\n" }),
    },
    { signal, env, observer: { onWarning: observer.onWarning, onRecord: (record) => void trace.push(record) } },
  );
}
