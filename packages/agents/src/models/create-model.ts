import { type Model, SetupError } from "@are-sim/core";
import { claudeModel } from "../claude-code/claude-model.ts";
import { type ClaudeOptions, findClaude } from "../claude-code/installation.ts";
import { HttpModel } from "./http-model.ts";
import { resolveRoute } from "./route.ts";
import { type ModelSettings, settingsIn } from "./settings.ts";

/** How `createModel` reaches a model, and what it asks of it. */
export interface ModelOptions extends ClaudeOptions, ModelSettings {
  /** Stands in for the name's prefix. */
  provider?: string;
}

const CLAUDE_CODE = /^claude-code(?:\/(.+))?$/;

/**
 * A model by its LiteLLM name, or `claude-code/MODEL`. A missing key is refused here, before any request.
 *
 * @example
 * createModel("anthropic/claude-sonnet-4-6", { temperature: 0 });
 * createModel("openai/qwen3", { endpoint: "http://localhost:8000/v1" });
 */
export function createModel(name: string, options: ModelOptions = {}): Model {
  const claudeCode = CLAUDE_CODE.exec(name);
  const settings = settingsIn(options);
  const [setting] = Object.keys(settings);
  if (claudeCode && setting)
    throw new SetupError(`${name} cannot take ${setting}; leave it out, or use anthropic/MODEL`);
  if (claudeCode) return claudeModel(name, claudeCode[1], findClaude(options));
  const { provider, endpoint, env = process.env } = options;
  return new HttpModel({ model: name, provider, endpoint }, env, settings);
}

/** Whether a model, or `claude-code`, would be reached at another address than its provider's. */
export function isRedirected(name: string, options: ModelOptions): boolean {
  if (CLAUDE_CODE.test(name)) return Boolean(findClaude(options).env.ANTHROPIC_BASE_URL);
  const { provider, endpoint, env = process.env } = options;
  return resolveRoute({ model: name, provider, endpoint }, env).hasCustomAddress;
}
