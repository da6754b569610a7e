import { createInterface } from "node:readline";
import { addUsage, emptyUsage, type JsonObject, type Usage } from "@are-sim/core";
import { loadPricing } from "../models/prices.ts";
import { ContainedProcess, describeExit, type Exit } from "../process/contained-process.ts";
import { ScratchFolder } from "../process/scratch-folder.ts";
import type { ClaudeInstallation } from "./installation.ts";
import { type ClaudeOutcome, failedOutcome } from "./outcome.ts";
import { type ClaudeEvent, StreamReader } from "./stream-reader.ts";

export interface SessionOptions {
  installation: ClaudeInstallation;
  model?: string;
  /** In place of Claude Code's own. */
  systemPrompt?: string;
  appendedPrompt?: string;
  /** The JSON of `--mcp-config`. All the tools of its servers are allowed. */
  mcpConfig?: string;
  outputSchema?: JsonObject;
  /** For each prompt. */
  maxTurns?: number;
  maxCostUsd?: number;
  onEvent(event: ClaudeEvent): void;
  onWarning(message: string): void;
  /** What was spent since the last call. */
  onUsage(usage: Usage): void;
}

const HEADLESS = [
  "-p",
  "--verbose",
  "--input-format",
  "stream-json",
  "--output-format",
  "stream-json",
  "--include-partial-messages",
];
/** No built-in tool, and nothing of the user's but their login: no settings, CLAUDE.md, skills, servers or transcript. */
const SEALED = [
  "--tools",
  "",
  "--restricted",
  "--strict-mcp-config",
  "--disable-slash-commands",
  "--no-session-persistence",
];

/** The one driver of `claude -p`: a process that takes prompts one at a time. Each prompt ends in an `outcome` event. */
export class ClaudeSession {
  readonly #options: SessionOptions;
  readonly #process: ContainedProcess;
  #reported = emptyUsage();
  /** Requests that wait for Claude Code to price them. */
  #unpriced = emptyUsage();
  #isAnswering = false;

  static async start(options: SessionOptions): Promise<ClaudeSession> {
    return new ClaudeSession(options, await loadPricing("anthropic"));
  }

  private constructor(options: SessionOptions, priceOf: Awaited<ReturnType<typeof loadPricing>>) {
    this.#options = options;
    const { installation, onEvent, onWarning } = options;
    const scratch = new ScratchFolder();
    this.#process = new ContainedProcess(installation.program, argumentsFor(options, scratch), {
      env: installation.env,
      cwd: scratch.path,
      scratch,
    });
    const reader = new StreamReader(
      {
        onWarning,
        onEvent,
        onRequestUsage: (usage, model) => {
          // Counted at once, so that episodes which run side by side keep to one budget. The total then puts it right.
          const costUsd = priceOf(usage, model);
          if (costUsd === null) this.#unpriced = addUsage(this.#unpriced, usage);
          else this.#report({ ...usage, costUsd });
        },
        onTotalUsage: (total) => this.#reportUpTo(total),
      },
      { wantsStructuredOutput: options.outputSchema !== undefined },
    );
    createInterface(this.#process.child.stdout).on("line", (line) => reader.read(line));
    void this.#process.exit.then((exit) => onEvent({ kind: "outcome", outcome: outcomeOfExit(exit) }));
  }

  send(prompt: string): void {
    this.#isAnswering = true;
    // A prompt that starts with a slash is taken for a command, and never reaches the model.
    const content = prompt.startsWith("/") ? ` ${prompt}` : prompt;
    this.#process.child.stdin.write(`${JSON.stringify({ type: "user", message: { role: "user", content } })}\n`);
  }

  /** After SIGINT, unlike SIGTERM, Claude Code still says what it spent. */
  async close(): Promise<void> {
    await this.#process.stop(this.#isAnswering ? "SIGINT" : undefined);
    if (this.#unpriced.requests > 0) this.#report(this.#unpriced);
  }

  #report(usage: Usage): void {
    this.#reported = addUsage(this.#reported, usage);
    this.#options.onUsage(usage);
  }

  #reportUpTo(total: Usage): void {
    this.#isAnswering = false;
    this.#unpriced = emptyUsage();
    const missing = (key: Exclude<keyof Usage, "costUsd">): number => Math.max(0, total[key] - this.#reported[key]);
    const { costUsd } = this.#reported;
    const rest: Usage = {
      requests: missing("requests"),
      inputTokens: missing("inputTokens"),
      outputTokens: missing("outputTokens"),
      cacheReadTokens: missing("cacheReadTokens"),
      cacheWriteTokens: missing("cacheWriteTokens"),
      costUsd: total.costUsd === null || costUsd === null ? null : total.costUsd - costUsd,
    };
    if (Object.values(rest).some((amount) => amount === null || Math.abs(amount) > 1e-9)) this.#report(rest);
  }
}

function argumentsFor(options: SessionOptions, scratch: ScratchFolder): string[] {
  const { installation, model, systemPrompt, appendedPrompt, mcpConfig, outputSchema, maxTurns, maxCostUsd } = options;
  const inFile = (name: string, text: string | undefined): string | undefined =>
    text === undefined ? undefined : scratch.write(name, text);
  const valued = {
    "--permission-mode": "dontAsk",
    "--settings": inFile("settings.json", JSON.stringify(installation.settings)),
    "--model": model,
    "--system-prompt-file": inFile("system.md", systemPrompt),
    "--append-system-prompt-file": inFile("appended.md", appendedPrompt),
    "--mcp-config": inFile("mcp.json", mcpConfig),
    "--allowedTools":
      mcpConfig &&
      Object.keys(JSON.parse(mcpConfig).mcpServers)
        .map((name) => `mcp__${name}`)
        .join(","),
    "--json-schema": outputSchema && JSON.stringify(outputSchema),
    "--max-turns": maxTurns,
    "--max-budget-usd": maxCostUsd,
  };
  return [
    ...HEADLESS,
    ...SEALED,
    ...Object.entries(valued).flatMap(([flag, value]) => (value === undefined ? [] : [flag, String(value)])),
  ];
}

function outcomeOfExit(exit: Exit): ClaudeOutcome {
  const wasAskedToStop =
    exit.signal === "SIGTERM" || exit.signal === "SIGINT" || exit.code === 143 || exit.code === 130;
  return failedOutcome(wasAskedToStop ? "interrupted" : "crashed", `it gave no result, and ${describeExit(exit)}`);
}
