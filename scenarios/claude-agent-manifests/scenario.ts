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
import { AuditorsFiles } from "./auditors-files.ts";
import { fitsOneContext, planBatches } from "./batches/plan.ts";
import { type ReportPart, runBatches } from "./batches/run.ts";
import { captureInputs } from "./capture/capture.ts";
import { FIRST_FLEET_TASK, firstBatchTask } from "./first-task.ts";
import { type FleetFile, type Inputs, sandboxPathOf } from "./fleet/inputs.ts";
import { type Manifest, readFleet } from "./fleet/manifest.ts";
import { joinedReport, offlineReport } from "./output/reports.ts";
import { type Params, paramsSchema } from "./params.ts";
import { chooseFlaws, NOTHING_PLANTED, withFlaws } from "./plant/plant.ts";
import { readThroughTools } from "./read-through-tools.ts";
import { splitReply } from "./report-check/report-data.ts";
import { type Audit, auditFleet } from "./rules/audit.ts";
import { batchTask, fleetTask } from "./task.ts";
import { compareText } from "./text.ts";
import { needed } from "./verdict/coverage.ts";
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
  files: SandboxLocalFileSystem = new AuditorsFiles();
  readonly ui = new AgentUserInterface();
  #planting = NOTHING_PLANTED;
  /** The files that the agent is given: the owner's, with any planted flaws. */
  #copy: FleetFile[] = [];
  #shown: Audit | undefined;
  #audit: Audit | undefined;
  #batches: ReportPart[] | undefined;

  initAndPopulateApps(): App[] {
    const isOlder = !this.inputs.asksForData;
    if (isOlder) this.files = new SandboxLocalFileSystem();
    if (this.params.plant > 0) {
      const audit = this.#getAudit();
      this.#planting = chooseFlaws(
        audit,
        this.#planBatches() ?? [audit.manifests],
        this.params.plant,
        this.seed,
        isOlder,
      );
    }
    this.#copy = withFlaws(this.inputs.files, this.#planting);
    for (const file of this.#copy) {
      if (!file.unreadable) this.files.writeFile({ path: sandboxPathOf(file), content: file.text });
    }
    return [this.files, this.ui];
  }

  buildEventsFlow(flow: EventFlow): void {
    const { manifests, documents } = readFleet(this.#copy, this.inputs.folders);
    const readable = manifests.filter(({ file }) => !file.unreadable).length;
    const task = fleetTask(readable, documents.length, this.#askedOf(readable));
    flow
      .user(this.ui)
      .sendMessageToAgent({ content: this.inputs.asksForData ? task : FIRST_FLEET_TASK })
      .dependsOn(null, { delaySeconds: 0 })
      .withId("user_request");
  }

  /** The offline auditor. The inputs tell it only what a file's text cannot, such as its scope and encoding. */
  async oracle(handle: AgentHandle): Promise<void> {
    await handle.wait();
    this.#shown = this.#auditCopy(await readThroughTools(handle, this.#copy));
    await handle.reply(offlineReport(this.#shown, this.#planting.flaws.length));
  }

  async strategy(handle: AgentHandle, agent: Agent): Promise<unknown> {
    const plan = this.#planBatches();
    if (!plan) return agent(handle);
    const shownAt = new Map(this.#getShown().manifests.map((manifest) => [manifest.path, manifest]));
    const batches = plan.map((batch) => {
      const own = batch.map(({ path }) => path);
      const added = this.#planting.added.flatMap(({ file, beside }) => (own.includes(beside) ? file.path : []));
      // Sorted in, or their place in the list would give them away.
      const paths = added.length > 0 ? [...own, ...added].sort(compareText) : own;
      return paths.map((path) => shownAt.get(path) as Manifest);
    });
    const task = (paths: string[], isOversized: boolean): string =>
      this.inputs.asksForData
        ? batchTask(paths, isOversized, this.#askedOf(paths.length))
        : firstBatchTask(paths, isOversized);
    await handle.wait();
    this.#batches = await runBatches(handle, agent, batches, this.params, task);
    return handle.reply(joinedReport(this.#getAudit(), this.#batches));
  }

  validate(env: Environment, context: ValidationContext): Verdict {
    const { inputs, params, files: sandbox } = this;
    const message = env.agentMessages.at(-1);
    this.shownMessage = message && splitReply(message).report;
    const fleet = { audit: this.#getAudit(), shown: this.#getShown(), copy: this.#copy, planting: this.#planting };
    return judge({ ...fleet, inputs, params, env, sandbox, batches: this.#batches }, context);
  }

  /** Added manifests do not count towards a pass, so only a report on all is sure to cover enough of the owner's. */
  #askedOf(manifests: number): number {
    return this.#planting.added.length > 0 ? manifests : needed(manifests, this.params.threshold);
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
      ...(this.#planting.flaws.length > 0 && { earlier: undefined, earlierHolders: undefined }),
    });
  }
}
