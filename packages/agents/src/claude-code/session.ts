import { createInterface } from "node:readline";
import type { Usage } from "@are-sim/core";
import { loadPricing } from "../models/prices.ts";
import { ContainedProcess, describeExit, type Exit } from "../process/contained-process.ts";
import { ScratchFolder } from "../process/scratch-folder.ts";
import { createRedactor } from "../redact.ts";
import { Account } from "./account.ts";
import { type Launch, launchOf } from "./launch.ts";
import { type ClaudeOutcome, failedOutcome } from "./outcome.ts";
import { outwaitRateLimit, reportRateLimit } from "./rate-limit.ts";
import { checkSettings, SETTINGS_REQUEST, type SettingsCheck } from "./settings-check.ts";
import { type ClaudeEvent, StreamReader } from "./stream-reader.ts";

export interface SessionOptions extends Launch {
  /** Ends the wait for a rate limit that another session has met. */
  signal: AbortSignal;
  onEvent(event: ClaudeEvent): void;
  onWarning(message: string): void;
  /** What was spent since the last call: on a request to `model`, or in Claude Code's total beyond those. */
  onUsage(usage: Usage, model?: string): void;
}

/** The one driver of `claude -p`: a process that takes prompts one at a time. Each prompt ends in an `outcome` event. */
export class ClaudeSession {
  readonly #options: SessionOptions;
  readonly #process: ContainedProcess;
  readonly #account: Account;
  /** One bad value makes Claude Code drop a settings file without a sign, so all input waits for this. */
  readonly #check: Promise<SettingsCheck>;
  #isAnswering = false;

  static async start(options: SessionOptions): Promise<ClaudeSession> {
    await outwaitRateLimit(options.installation, options.signal);
    return new ClaudeSession(options, new Account(await loadPricing("anthropic"), options.onUsage));
  }

  private constructor(options: SessionOptions, account: Account) {
    this.#options = options;
    this.#account = account;
    const { installation, onEvent, onWarning } = options;
    const scratch = new ScratchFolder();
    const { args, env, cwd, settings } = launchOf(options, scratch);
    this.#process = new ContainedProcess(installation.program, args, {
      env,
      cwd,
      scratch,
      alsoRemoveIfOrphaned: (options.folder ?? options.probe)?.scratch,
    });
    const reader = new StreamReader(
      {
        onWarning,
        onEvent,
        onRateLimit: (delayMs) => reportRateLimit(installation, options.signal, delayMs),
        onInputUsage: (usage, model) => account.beginReply(usage, model),
        onRequestUsage: (usage, model) => account.endReply(usage, model),
        onTotalUsage: (total) => {
          this.#isAnswering = false;
          account.settle(total);
        },
      },
      { wantsStructuredOutput: options.outputSchema !== undefined },
    );
    // Its environment may hold keys from the user's settings, of which the rest of are-sim knows nothing.
    const redact = createRedactor(installation.env);
    const lines = createInterface(this.#process.child.stdout).on("line", (line) => reader.read(redact(line)));
    this.#check = new Promise((resolve) => {
      const onLine = (line: string): void => {
        const check = checkSettings(line, { settings, billing: installation.billing, cwd });
        if (!check) return;
        lines.off("line", onLine);
        if (check.problem)
          onEvent({ kind: "outcome", outcome: failedOutcome("settings_failed", redact(check.problem)) });
        resolve(check);
      };
      lines.on("line", onLine);
      void this.#process.exit.then((exit) => resolve({ problem: describeExit(exit) }));
    });
    this.#write(SETTINGS_REQUEST);
    this.#process.limitOutput();
    void this.#process.exit.then((exit) =>
      onEvent({ kind: "outcome", outcome: outcomeOfExit({ ...exit, stderr: redact(exit.stderr) }), isExit: true }),
    );
  }

  /** The full id that Claude Code takes its `--model` for, unless it ends before it says. */
  async resolvedModel(): Promise<string | undefined> {
    return (await this.#check).model;
  }

  send(prompt: string): void {
    // A prompt that starts with a slash is taken for a command, and never reaches the model. In a folder, it may be meant as one.
    const content = prompt.startsWith("/") && !this.#options.folder ? ` ${prompt}` : prompt;
    void this.#check.then(({ problem }) => {
      if (problem || this.#process.child.stdin.writableEnded) return;
      this.#isAnswering = true;
      this.#write({ type: "user", message: { role: "user", content } });
    });
  }

  /** Says that no more prompts will come, so that it exits once all its work, background subagents too, is done. */
  endInput(): void {
    void this.#check.then(() => this.#process.child.stdin.end());
  }

  /** After SIGINT, unlike SIGTERM, Claude Code still says what it spent. */
  async close(): Promise<void> {
    await this.#process.stop(this.#isAnswering ? "SIGINT" : undefined);
    this.#account.close();
  }

  #write(line: object): void {
    this.#process.child.stdin.write(`${JSON.stringify(line)}\n`);
  }
}

function outcomeOfExit(exit: Exit): ClaudeOutcome {
  const wasAskedToStop =
    exit.signal === "SIGTERM" || exit.signal === "SIGINT" || exit.code === 143 || exit.code === 130;
  return failedOutcome(wasAskedToStop ? "interrupted" : "crashed", `it gave no result, and ${describeExit(exit)}`);
}
