import { APICallError } from "@ai-sdk/provider";
import { messageOf } from "@are-sim/core";
import { isHostedOverflow } from "./hosted-overflow.ts";
import { DroppedStream } from "./read-stream.ts";
import type { Route } from "./route.ts";

/** What went wrong with a request, and whether asking again could help. */
export interface Failure {
  description: string;
  isPassing: boolean;
  isRateLimit: boolean;
  isHostedOverflow?: boolean;
  retryAfterMs: number | undefined;
}

const MAX_DETAIL_LENGTH = 500;
/** Some servers report these with a 429 or a 500, though no retry can succeed. */
const OVERFLOW =
  /context[ _](length|window|size)|prompt is too long|request too large|exceeds the maximum number of tokens/i;
const MORE_CONTEXT =
  "to raise it, start Ollama with OLLAMA_CONTEXT_LENGTH=64000 or more, or change num_ctx if the model sets it; llama.cpp takes --ctx-size, and vLLM --max-model-len";
const OUT_OF_CREDIT = /insufficient_quota|credit balance/i;
const NO_TOOLS =
  /does not support tools|tool use is not supported|enable-auto-tool-choice|support tool use|requires --jinja/i;
const PASSING_IN_STREAM = /overloaded|rate_limit|api_error|server_error/i;
const BROKEN_CONNECTION =
  /^(ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_(SOCKET|BODY_TIMEOUT|HEADERS_TIMEOUT|CONNECT_TIMEOUT))$/;
const CUT_OFF = /^(ECONNRESET|ETIMEDOUT|ABORT_ERR|UND_ERR_(SOCKET|BODY_TIMEOUT|HEADERS_TIMEOUT))$/;
const NO_CONNECTION = /^no connection|^connect |before secure TLS/;

export function diagnose(error: unknown, route: Route): Failure {
  const call = APICallError.isInstance(error) ? error : undefined;
  const status = call?.statusCode !== undefined && call.statusCode >= 300 ? call.statusCode : undefined;
  const causes = causesOf(error);
  const body = error instanceof Error ? (call?.responseBody ?? "") : JSON.stringify(error);
  // A body that is not in the provider's own error format gives a message that is only the status text.
  const said =
    status && call?.data === undefined && body ? body : ((causes.at(-1)?.message || causes.at(-1)?.code) ?? body);
  const clean = route.apiKey ? String(said).replaceAll(route.apiKey, "[redacted]") : String(said);
  const detail = clean.replace(/\s+/g, " ").slice(0, MAX_DETAIL_LENGTH);
  const evidence = `${messageOf(error)} ${body}`;
  const { host } = new URL(route.baseUrl);
  const what = status ? `${host} answered HTTP ${status}: ${detail}` : `the request to ${host} failed: ${detail}`;
  const lasting = (description: string): Failure => ({
    description,
    isPassing: false,
    isRateLimit: false,
    retryAfterMs: undefined,
  });

  if (status === 401 || status === 403)
    return lasting(`${what} (${route.apiKey ? "check" : "set"} ${route.keyVariable})`);
  const isHosted = isHostedOverflow(error, status, body, route);
  if (isHosted || OVERFLOW.test(evidence)) {
    const isSelfHosted = !isHosted && route.api === "chat-completions" && route.provider !== "openrouter";
    const advice = isSelfHosted ? ` (${MORE_CONTEXT})` : "";
    return {
      ...lasting(`the conversation overflowed the model's context window; ${what}${advice}`),
      isHostedOverflow: isHosted,
    };
  }
  if (OUT_OF_CREDIT.test(evidence)) return lasting(what);
  if (NO_TOOLS.test(evidence)) return lasting(`${what} (-a react needs no tool calling)`);
  if (causes.some(({ code }) => code === "ECONNREFUSED"))
    return lasting(`${what} (nothing listens there: start the server, or check its address)`);
  const isPassing = status
    ? status === 408 || status === 429 || status >= 500
    : error instanceof DroppedStream ||
      PASSING_IN_STREAM.test(evidence) ||
      causes.some(({ code }) => BROKEN_CONNECTION.test(String(code)));
  return {
    description: what,
    isPassing,
    isRateLimit: status === 429,
    retryAfterMs: retryAfterMs(call?.responseHeaders),
  };
}

/** False if the request was turned away, or never arrived. */
export function mayBeBilled(error: unknown): boolean {
  if (APICallError.isInstance(error) && Number(error.statusCode) >= 300) return false;
  return causesOf(error).every(
    ({ code, message = "" }) => typeof code !== "string" || (CUT_OFF.test(code) && !NO_CONNECTION.test(message)),
  );
}

type Cause = { message?: string; code?: unknown; cause?: unknown };

function causesOf(error: unknown): Cause[] {
  const causes: Cause[] = [];
  for (
    let cause = error;
    typeof cause === "object" && cause !== null && causes.length < 8;
    cause = (cause as Cause).cause
  ) {
    causes.push(cause);
  }
  return causes;
}

function retryAfterMs(headers: Record<string, string> = {}): number | undefined {
  const given = headers["retry-after"] ?? "";
  const candidates = [
    Number.parseFloat(headers["retry-after-ms"] ?? ""),
    Number.parseFloat(given) * 1000,
    Date.parse(given) - Date.now(),
  ];
  const milliseconds = candidates.find(Number.isFinite);
  return milliseconds === undefined ? undefined : Math.max(0, milliseconds);
}
