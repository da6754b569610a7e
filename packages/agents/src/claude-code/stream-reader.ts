import { jsonOrNothing, type Usage } from "@are-sim/core";
import { type ClaudeOutcome, failedOutcome, outcomeOf, type StreamFacts, totalUsageOf } from "./outcome.ts";
import type { AssistantLine, StreamLine, UserLine, WireUsage } from "./stream-format.ts";

/** What Claude Code says that it has loaded. Its own built-in plugins are left out. */
type ClaudeEnv = {
  claude_code_version: string;
  model: string;
  apiKeySource?: string;
  mcp_servers: string[];
  plugins: string[];
  memory_paths: Record<string, string>;
  cwd: string;
};

/** What Claude Code does, in order. */
export type ClaudeEvent =
  | { kind: "started"; env: ClaudeEnv }
  | { kind: "request" }
  | { kind: "text"; text: string }
  | { kind: "toolUse"; id: string; name: string; input: unknown }
  | { kind: "toolResult"; id: string; isError: boolean; content: unknown }
  | { kind: "outcome"; outcome: ClaudeOutcome; isExit?: boolean };

export interface StreamListener {
  onEvent(event: ClaudeEvent): void;
  onWarning(message: string): void;
  /** It has met a 429, and will try again after so long. */
  onRateLimit?(delayMs: number): void;
  /** A reply has begun, and so its input will be billed. It has no price. */
  onInputUsage?(usage: Usage, model: string): void;
  /** One request's tokens, as soon as they are known. It has no price. */
  onRequestUsage(usage: Usage, model: string): void;
  /** Claude Code's own account of all so far. */
  onTotalUsage(usage: Usage): void;
}

/** Turns Claude Code's `stream-json` lines into events. */
export class StreamReader {
  readonly #listener: StreamListener;
  readonly #facts: StreamFacts;
  readonly #messageIds = new Set<string>();
  #streaming: { model: string; usage: WireUsage } | undefined;
  #lastModel: string | undefined;
  #isRequesting = false;
  #continuesText = false;
  /** Set when the run cannot count, whatever its result will say. */
  #fault: ClaudeOutcome | undefined;

  constructor(listener: StreamListener, { wantsStructuredOutput = false } = {}) {
    this.#listener = listener;
    this.#facts = { text: "", assistantError: undefined, isRateLimited: false, wantsStructuredOutput };
  }

  read(text: string): void {
    // A wrapper script may print lines of its own, and a kill may tear the last one.
    const line = jsonOrNothing(text) as StreamLine | undefined;
    if (line?.type === "system") this.#readSystem(line);
    else if (line?.type === "assistant") this.#readAssistant(line);
    else if (line?.type === "user") this.#readUser(line);
    else if (line?.type === "stream_event") this.#readPartial(line);
    else if (line?.type === "rate_limit_event") this.#facts.isRateLimited = line.rate_limit_info?.status === "rejected";
    else if (line?.type === "result") {
      this.#listener.onTotalUsage(totalUsageOf(line, this.#messageIds.size));
      this.#listener.onEvent({ kind: "outcome", outcome: this.#fault ?? outcomeOf(line, this.#facts) });
      Object.assign(this.#facts, { text: "", assistantError: undefined });
      this.#isRequesting = false;
    }
  }

  #readSystem(line: Extract<StreamLine, { type: "system" }>): void {
    if (line.subtype === "init") {
      const { claude_code_version, model, apiKeySource, mcp_servers = [], plugins = [], memory_paths = {}, cwd } = line;
      this.#lastModel ??= model;
      const loaded = {
        mcp_servers: mcp_servers.map(({ name }) => name),
        plugins: plugins.flatMap(({ name, path }) => (path === "builtin" ? [] : name)),
      };
      this.#listener.onEvent({
        kind: "started",
        env: { claude_code_version, model, apiKeySource, ...loaded, memory_paths, cwd },
      });
      // Claude Code carries on without the server, and would be judged on a world that it never saw.
      const failed = mcp_servers.find(({ status }) => status !== "connected");
      if (failed)
        this.#fail(failedOutcome("mcp_failed", `the MCP server "${failed.name}" did not start (${failed.status})`));
    } else if (line.subtype === "status" && line.status === "requesting") this.#beginRequest();
    else if (line.subtype === "api_retry") {
      const what = `${line.error}${line.error_status ? ` (HTTP ${line.error_status})` : ""}`;
      if (line.error_status === 429) this.#listener.onRateLimit?.(line.retry_delay_ms);
      // The first retry may renew a login. The other nine would take minutes to fail alike.
      if (line.error_status === 401 && line.attempt > 1) this.#fail(failedOutcome("api_error", what));
      else
        this.#listener.onWarning(
          `Claude Code: ${what}; retry ${line.attempt} of ${line.max_retries} in ${(line.retry_delay_ms / 1000).toFixed(1)} s`,
        );
    }
  }

  #readAssistant({ message, parent_tool_use_id, error }: AssistantLine): void {
    if (message.model === "<synthetic>") {
      this.#facts.assistantError = error;
      return;
    }
    if (!parent_tool_use_id) {
      if (this.#lastModel !== undefined && !isSameModel(message.model, this.#lastModel))
        this.#listener.onWarning(`Claude Code was answered by ${message.model} in place of ${this.#lastModel}`);
      this.#lastModel = message.model;
    }
    // Each block of a reply comes in a line of its own, under one id.
    if (!this.#messageIds.has(message.id)) {
      this.#messageIds.add(message.id);
      this.#beginRequest();
      this.#isRequesting = false;
      if (!parent_tool_use_id && !this.#continuesText) this.#facts.text = "";
      this.#continuesText = false;
    }
    for (const block of message.content) {
      if (block.type === "tool_use")
        this.#listener.onEvent({ kind: "toolUse", id: block.id, name: block.name, input: block.input });
      if (block.type !== "text" || parent_tool_use_id) continue;
      this.#facts.text += block.text;
      this.#listener.onEvent({ kind: "text", text: block.text });
    }
  }

  #readUser({ message, isSynthetic, refusal_retry, parent_tool_use_id }: UserLine): void {
    // After the output limit, Claude Code itself asks for the rest, and its result then holds only the last part.
    if (!parent_tool_use_id) this.#continuesText = isSynthetic === true && !refusal_retry;
    for (const block of typeof message.content === "string" ? [] : message.content) {
      if (block.type !== "tool_result") continue;
      if (!parent_tool_use_id) this.#facts.text = "";
      this.#listener.onEvent({
        kind: "toolResult",
        id: block.tool_use_id,
        isError: block.is_error === true,
        content: block.content,
      });
    }
  }

  #readPartial({ event }: Extract<StreamLine, { type: "stream_event" }>): void {
    if (event.type === "message_start" && event.message) {
      this.#streaming = event.message;
      const input = { ...usageOf(event.message.usage), requests: 0, outputTokens: 0 };
      this.#listener.onInputUsage?.(input, event.message.model);
    }
    if (event.type !== "message_delta" || !this.#streaming) return;
    this.#listener.onRequestUsage(usageOf(this.#streaming.usage, event.usage), this.#streaming.model);
    this.#streaming = undefined;
  }

  /** A retry is not a new request. */
  #beginRequest(): void {
    if (!this.#isRequesting) this.#listener.onEvent({ kind: "request" });
    this.#isRequesting = true;
  }

  #fail(outcome: ClaudeOutcome): void {
    this.#fault ??= outcome;
    this.#listener.onEvent({ kind: "outcome", outcome: this.#fault });
  }
}

function usageOf(atStart: WireUsage, atEnd?: WireUsage): Usage {
  const count = (key: keyof WireUsage): number => atEnd?.[key] ?? atStart[key] ?? 0;
  const cacheReadTokens = count("cache_read_input_tokens");
  const cacheWriteTokens = count("cache_creation_input_tokens");
  const inputTokens = count("input_tokens") + cacheReadTokens + cacheWriteTokens;
  const outputTokens = count("output_tokens");
  return { requests: 1, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, costUsd: null };
}

/** A reply names the dated version of an alias, and leaves out a context size such as `[1m]`. */
function isSameModel(answered: string, asked: string): boolean {
  return answered.startsWith(asked.replace(/\[.*\]$/, ""));
}
