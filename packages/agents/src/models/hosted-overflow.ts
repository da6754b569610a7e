import { jsonOrNothing } from "@are-sim/core";
import type { Route } from "./route.ts";

/** Anthropic's stop reason for a reply that ran into the end of the context. */
export class FilledContext extends Error {}

interface ErrorBody {
  type?: unknown;
  code?: unknown;
  status?: unknown;
  message?: unknown;
  error?: ErrorBody;
  response?: ErrorBody;
}

/** Their context is whatever the user started the server with. */
const LOCAL_PROVIDERS = ["ollama", "ollama_chat", "hosted_vllm"];

/**
 * Whether a hosted provider says, in its own form, that a request is over the model's context. Only OpenAI has a code
 * for that, so the others' status is narrowed by their message. The form decides, since a gateway passes it on.
 */
export function isHostedOverflow(error: unknown, status: number | undefined, body: string, route: Route): boolean {
  if (LOCAL_PROVIDERS.includes(route.provider)) return false;
  if (error instanceof FilledContext) return true;
  const whole = (jsonOrNothing(body) ?? {}) as ErrorBody;
  const { type, code, status: name, message } = whole.response?.error ?? whole.error ?? whole;
  const says = (words: RegExp): boolean => status === 400 && words.test(String(message));
  const isOpenAi = code === "context_length_exceeded";
  const isAnthropic =
    says(/prompt is too long|`max_tokens` exceed context limit/) || (status === 413 && type === "request_too_large");
  const isGoogle = name === "INVALID_ARGUMENT" && says(/input token count.*exceeds the maximum/);
  const isOpenRouter = says(/endpoint's maximum context length/);
  return isOpenAi || isAnthropic || isGoogle || isOpenRouter;
}
