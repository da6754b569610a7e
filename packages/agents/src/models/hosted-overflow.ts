import type { Refusal } from "./refusal.ts";

/** Only OpenAI has a code for it, so the others' status is narrowed by the words that each is known to use. */
const WORDS = new RegExp(
  Object.values({
    anthropic: "prompt is too long|`max_tokens` exceed context limit",
    bedrock: "Input is too long for requested model",
    google: "input token count.*exceeds the maximum",
    openRouter: "endpoint's maximum context length",
    mistral: "too large for model with \\d+ maximum context length",
    xai: "model's maximum prompt length",
  }).join("|"),
);
/** vLLM uses DeepSeek's words, for a context that is whatever the user started it with. */
const DEEPSEEK_WORDS = /model's maximum context length/;

/**
 * Whether a hosted provider says, in its own form, that a request is over the model's context. The form decides, since
 * a gateway passes it on.
 */
export function isHostedOverflow({ status, codes, message }: Refusal, isHostedRoute: boolean): boolean {
  if (codes.includes("context_length_exceeded") || (status === 413 && codes.includes("request_too_large"))) return true;
  return status === 400 && (WORDS.test(message) || (isHostedRoute && DEEPSEEK_WORDS.test(message)));
}
