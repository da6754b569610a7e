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
import { fitsOneContext, planBatches } from "./batches/plan.ts";
import { type ReportPart, runBatches } from "./batches/run.ts";
import { captureInputs } from "./capture/capture.ts";
import { type FleetFile, type Inputs, sandboxPathOf } from "./fleet/inputs.ts";
import type { Manifest } from "./fleet/manifest.ts";
import { joinedReport, offlineReport } from "./output/reports.ts";
import { type Params, paramsSchema } from "./params.ts";
import { chooseFlaws, type Flaw, withFlaws } from "./plant/plant.ts";
import { readThroughTools } from "./read-through-tools.ts";
import { type Audit, auditFleet } from "./rules/audit.ts";
import { FLEET_TASK } from "./task.ts";
import { judge } from "./verdict/verdict.ts";

/** Has an agent audit a copy of a real fleet of Claude Code agents, and checks its report against the files. */
@registerScenario("scenario_claude_agent_manifests")
export class ClaudeAgentManifests extends Scenario.withParams(paramsSchema) {
  static readonly tags = ["Exploration"];
  static readonly metrics = { judgment: "higher" };
  static readonly description =
    "Audit the Claude Code agents in CLAUDE_AGENTS_DIR, and check that the report covers them.";

  static captureInputs(params: Params, context: CaptureContext): Inputs {
    return captureInputs(params, context);
  }

  /** A fleet is the same wherever it lies, and an earlier run counts only where it can decide a pass or a fail. */
  static identifyInputs({ folders, files, dismissed, severity, ignore, ...stored }: Inputs): unknown {
    return {
      folders: folders.map(({ repositoryPrefix: _, ...folder }) => folder),
      // Hashed one by one, so that a large fleet is not copied into one string.
      files: files.map((file) => ({ ...file, text: hash("sha256", file.text) })),
      dismissed,
      ...(severity && { severity }),
      ...(ignore && { ignore: ignore.map(({ glob }) => glob) }),
      ...(stored.isEarlierDecisive && { earlier: stored.earlier, earlierHolders: stored.earlierHolders }),
    };
  }

  /** Without the paths, whose contents are in the inputs. */
  static identifyParams({ folders: _, compareWith: __, dismissed: ___, ...params }: Params): unknown {
    return params;
  }

  declare readonly inputs: Inputs;
  readonly files = new SandboxLocalFileSystem();
  readonly ui = new AgentUserInterface();
  #flaws: Flaw[] = [];
  /** The files that the agent is given: the owner's, with any planted flaws. */
  #copy: FleetFile[] = [];
  #shown: Audit | undefined;
  #audit: Audit | undefined;
  #batches: ReportPart[] | undefined;

  initAndPopulateApps(): App[] {
    if (this.params.plant > 0) {
      const audit = this.#getAudit();
      this.#flaws = chooseFlaws(audit, this.#planBatches() ?? [audit.manifests], this.params.plant, this.seed);
    }
    this.#copy = withFlaws(this.inputs.files, this.#flaws);
    for (const file of this.#copy) {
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
    this.#shown = this.#auditCopy(await readThroughTools(handle, this.#copy));
    await handle.reply(offlineReport(this.#shown, this.#flaws.length));
  }

  async strategy(handle: AgentHandle, agent: Agent): Promise<unknown> {
    const plan = this.#planBatches();
    if (!plan) return agent(handle);
    const shownAt = new Map(this.#getShown().manifests.map((manifest) => [manifest.path, manifest]));
    const batches = plan.map((batch) => batch.map(({ path }) => shownAt.get(path) as Manifest));
    await handle.wait();
    this.#batches = await runBatches(handle, agent, batches, this.params);
    return handle.reply(joinedReport(this.#getAudit(), this.#batches));
  }

  validate(env: Environment, context: ValidationContext): Verdict {
    const { inputs, params, files: sandbox } = this;
    const fleet = { audit: this.#getAudit(), shown: this.#getShown(), copy: this.#copy, flaws: this.#flaws };
    return judge({ ...fleet, inputs, params, env, sandbox, batches: this.#batches }, context);
  }

  /** By the owner's files, so that planting cannot move a manifest to another batch. None if one context is enough. */
  #planBatches(): Manifest[][] | undefined {
    const { manifests } = this.#getAudit();
    return fitsOneContext(this.inputs.files, manifests, this.params) ? undefined : planBatches(manifests, this.params);
  }

  /** Of the owner's files. All that the owner keeps comes from this one. */
  #getAudit(): Audit {
    this.#audit ??= this.params.plant > 0 ? auditFleet(this.inputs) : this.#getShown();
    return this.#audit;
  }

  /** Of the agent's copy. */
  #getShown(): Audit {
    this.#shown ??= this.#auditCopy(this.#copy);
    return this.#shown;
  }

  /** A planted flaw would show as new since the earlier run. */
  #auditCopy(files: FleetFile[]): Audit {
    return auditFleet({
      ...this.inputs,
      files,
      ...(this.#flaws.length > 0 && { earlier: undefined, earlierHolders: undefined }),
    });
  }
}
