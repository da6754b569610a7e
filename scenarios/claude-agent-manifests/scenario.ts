import { hash } from "node:crypto";
import {
  type Agent,
  type AgentHandle,
  AgentUserInterface,
  type App,
  type CaptureContext,
  type Environment,
  type EventFlow,
  registerScenario,
  SandboxLocalFileSystem,
  Scenario,
  type ValidationContext,
  type Verdict,
} from "are-sim";
import { fitsOneContext } from "./batches/plan.ts";
import { type ReportPart, runBatches } from "./batches/run.ts";
import { captureInputs } from "./capture/capture.ts";
import { type Inputs, sandboxPathOf } from "./fleet/inputs.ts";
import { joinedReport, offlineReport } from "./output/reports.ts";
import { type Params, paramsSchema } from "./params.ts";
import { readThroughTools } from "./read-through-tools.ts";
import { type Audit, auditFleet } from "./rules/audit.ts";
import { FLEET_TASK } from "./task.ts";
import { judge } from "./verdict/verdict.ts";

/** Has an agent audit a copy of a real fleet of Claude Code agents, and checks its report against the files. */
@registerScenario("scenario_claude_agent_manifests")
export class ClaudeAgentManifests extends Scenario.withParams(paramsSchema) {
  static readonly description =
    "Audit the Claude Code agents in CLAUDE_AGENTS_DIR, and check that the report covers them.";

  static captureInputs(params: Params, context: CaptureContext): Inputs {
    return captureInputs(params, context);
  }

  /** A fleet is the same wherever it lies, and an earlier run changes neither the task nor a pass or a fail. */
  static identifyInputs({ folders, files, dismissed }: Inputs): unknown {
    return {
      folders: folders.map(({ repositoryPrefix: _, ...folder }) => folder),
      // Hashed one by one, so that a large fleet is not copied into one string.
      files: files.map((file) => ({ ...file, text: hash("sha256", file.text) })),
      dismissed,
    };
  }

  /** Without the paths, whose contents are in the inputs. */
  static identifyParams({ folders: _, compareWith: __, dismissed: ___, ...params }: Params): unknown {
    return params;
  }

  declare readonly inputs: Inputs;
  readonly files = new SandboxLocalFileSystem();
  readonly ui = new AgentUserInterface();
  #audit: Audit | undefined;
  #batches: ReportPart[] | undefined;

  initAndPopulateApps(): App[] {
    for (const file of this.inputs.files) {
      if (!file.unreadable) this.files.writeFile({ path: sandboxPathOf(file), content: file.text });
    }
    return [this.files, this.ui];
  }

  buildEventsFlow(flow: EventFlow): void {
    flow
      .user(this.ui)
      .sendMessageToAgent({ content: FLEET_TASK })
      .dependsOn(null, { delaySeconds: 0 })
      .withId("user_request");
  }

  /** The offline auditor. The inputs tell it only what a file's text cannot, such as its scope and encoding. */
  async oracle(handle: AgentHandle): Promise<void> {
    await handle.wait();
    const files = await readThroughTools(handle, this.inputs.files);
    this.#audit = auditFleet({ ...this.inputs, files });
    await handle.reply(offlineReport(this.#audit));
  }

  async strategy(handle: AgentHandle, agent: Agent): Promise<unknown> {
    const audit = this.#getAudit();
    if (fitsOneContext(this.inputs.files, audit.manifests, this.params)) return agent(handle);
    await handle.wait();
    this.#batches = await runBatches(handle, agent, audit.manifests, this.params);
    return handle.reply(joinedReport(audit, this.#batches));
  }

  validate(env: Environment, context: ValidationContext): Verdict {
    const { inputs, params, files: sandbox } = this;
    return judge({ audit: this.#getAudit(), inputs, params, env, sandbox, batches: this.#batches }, context);
  }

  #getAudit(): Audit {
    this.#audit ??= auditFleet(this.inputs);
    return this.#audit;
  }
}
