import {
  type Agent,
  type AgentHandle,
  AgentUserInterface,
  type App,
  type CaptureContext,
  type Environment,
  type EventFlow,
  filesRead,
  registerScenario,
  Scenario,
  type Verdict,
  z,
} from "are-sim";
import { AuditorsFiles } from "../auditors-files.ts";
import { planBatches } from "../batches/plan.ts";
import { paramsSchema } from "../params.ts";
import { splitReply } from "../report-check/report-data.ts";
import { checkQuotes, fileFinder, modelFindings } from "../report-check/verify.ts";
import { count, some } from "../text.ts";
import { needed } from "../verdict/coverage.ts";
import { MAX_LISTED } from "../verdict/section.ts";
import { captureReview, type ReviewInputs } from "./capture-review.ts";
import { REVIEW_FOLDER, reviewTask } from "./review-task.ts";

const params = paramsSchema
  .pick({ threshold: true, batchTokens: true, batchManifests: true, batchConcurrency: true })
  .extend({ path: z.string().optional(), user: z.boolean().optional(), policy: z.string().optional() });

const placeOf = ({ path }: { path: string }): string => `${REVIEW_FOLDER}/${path}`;

/** The model's part of `are audit -m`. Its verified findings are in the verdict's `details.findings`. */
@registerScenario("scenario_claude_setup_review")
export class ClaudeSetupReview extends Scenario.withParams(params) {
  static readonly description = "Review a whole Claude Code set-up for what rules cannot see, as are audit -m does.";

  static captureInputs(given: z.output<typeof params>, { warn }: CaptureContext): Promise<ReviewInputs> {
    return captureReview(given, warn);
  }

  declare readonly inputs: ReviewInputs;
  readonly files = new AuditorsFiles();
  readonly ui = new AgentUserInterface();
  /** Of the batches, if there are several. */
  #replies: string[] | undefined;

  initAndPopulateApps(): App[] {
    for (const file of this.inputs.files) this.files.writeFile({ path: placeOf(file), content: file.text });
    return [this.files, this.ui];
  }

  buildEventsFlow(flow: EventFlow): void {
    const content = this.#taskFor(this.inputs.files);
    flow.user(this.ui).sendMessageToAgent({ content }).dependsOn(null, { delaySeconds: 0 }).withId("user_request");
  }

  async oracle(handle: AgentHandle): Promise<void> {
    await handle.wait();
    await handle.call("SandboxLocalFileSystem__read_files", { paths: [REVIEW_FOLDER] });
    await handle.reply('No model ran, so nothing is added to what the rules found.\n\n{"findings": []}');
  }

  async strategy(handle: AgentHandle, agent: Agent): Promise<unknown> {
    const batches = planBatches(
      this.inputs.files.map((file) => ({ file })),
      this.params,
    );
    if (batches.length < 2) return agent(handle);
    await handle.wait();
    const forks = batches.map((batch, at) => ({
      ...{ name: `batch-${at + 1}`, agent },
      task: this.#taskFor(batch.map(({ file }) => file)),
    }));
    const results = await handle.fork(forks, { concurrency: this.params.batchConcurrency });
    this.#replies = results.map(({ reply = "" }) => reply);
    return handle.reply(this.#replies.map((reply) => splitReply(reply).report).join("\n\n"));
  }

  validate(env: Environment): Verdict {
    const { files, known } = this.inputs;
    const replies = (this.#replies ?? [env.agentMessages.at(-1) ?? ""]).map(splitReply);
    this.shownMessage = replies.map(({ report }) => report).join("\n\n");
    const shown = new Set(filesRead(env.events, this.files).map(({ path, content }) => `${path}\0${content}`));
    const unread = files.flatMap((file) => (shown.has(`${placeOf(file)}\0${file.text}`) ? [] : file.path));
    const read = files.length - unread.length;
    const claims = checkQuotes(
      replies.flatMap(({ data }) => data?.findings ?? []),
      fileFinder(files, REVIEW_FOLDER),
    );
    const findings = modelFindings(claims, files, known);
    const quotesWrong = claims.filter(({ span }) => !span).length;
    const withoutData = replies.filter(({ data }) => !data).length;
    const clauses = [
      `read ${read}/${files.length} files${unread.length > 0 ? `, and not ${some(unread, MAX_LISTED)}` : ""}`,
      count(findings.length, "finding"),
      quotesWrong > 0 && `${quotesWrong} dropped for a quote that is not in the file`,
      withoutData > 0 && `no findings could be read from ${withoutData} of its ${count(replies.length, "answer")}`,
    ];
    return {
      success: withoutData === 0 && read >= needed(files.length, this.params.threshold),
      rationale: clauses.filter(Boolean).join("; "),
      metrics: { files: files.length, read, modelFindings: findings.length, quotesWrong },
      details: { findings },
    };
  }

  #taskFor(files: readonly { path: string }[]): string {
    return reviewTask(
      files.map(({ path }) => path),
      this.inputs.known,
    );
  }
}
