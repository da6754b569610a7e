/** The parts of Claude Code's `stream-json` output that are-sim reads. Other lines and fields are ignored. */
export type StreamLine =
  InitLine | RetryLine | StatusLine | PartialLine | AssistantLine | UserLine | RateLimitLine | ResultLine;

interface InitLine {
  type: "system";
  subtype: "init";
  model: string;
  claude_code_version: string;
  cwd: string;
  apiKeySource?: string;
  memory_paths?: Record<string, string>;
  plugins?: { name: string; path: string }[];
  mcp_servers?: { name: string; status: string }[];
}

interface RetryLine {
  type: "system";
  subtype: "api_retry";
  attempt: number;
  max_retries: number;
  retry_delay_ms: number;
  error_status: number | null;
  error: string;
}

interface StatusLine {
  type: "system";
  subtype: "status";
  status: string | null;
}

export interface WireUsage {
  input_tokens?: number;
  output_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
}

interface PartialLine {
  type: "stream_event";
  event: { type: string; message?: { model: string; usage: WireUsage }; usage?: WireUsage };
}

type Block =
  | { type: "text"; text: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; is_error?: boolean; content: unknown };

export interface AssistantLine {
  type: "assistant";
  message: { id: string; model: string; content: Block[] };
  parent_tool_use_id?: string | null;
  error?: string;
}

export interface UserLine {
  type: "user";
  message: { content: Block[] | string };
  parent_tool_use_id?: string | null;
  isSynthetic?: boolean;
  refusal_retry?: boolean;
}

interface RateLimitLine {
  type: "rate_limit_event";
  rate_limit_info?: { status: string };
}

export interface ResultLine {
  type: "result";
  subtype: string;
  is_error: boolean;
  result?: string;
  errors?: string[];
  terminal_reason?: string;
  stop_reason?: string | null;
  api_error?: string;
  api_error_status?: number | null;
  num_turns: number;
  total_cost_usd: number;
  structured_output?: unknown;
  permission_denials?: { tool_name: string }[];
  modelUsage?: Record<
    string,
    {
      inputTokens: number;
      outputTokens: number;
      cacheReadInputTokens: number;
      cacheCreationInputTokens: number;
      costBasis?: string;
    }
  >;
}
