/**
 * The hosted models that help, messages, defaults and docs name. A test holds all of those to this list, and this list
 * to the price list. Check a new name against its provider's page of deprecations.
 */
export const NAMED_MODELS = {
  anthropic: "anthropic/claude-sonnet-4-6",
  openai: "openai/gpt-6.1-sol",
  embedding: "openai/text-embedding-3-small",
  /** A suite's hash and baseline depend on it, so change it only when it is shut down. */
  suiteJudge: "claude-haiku-5-5",
} as const;
