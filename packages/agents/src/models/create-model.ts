import type { Model } from "@are-sim/core";
import { httpModel } from "./http-model.ts";
import type { ModelSpec } from "./route.ts";

export interface ModelOptions extends Omit<ModelSpec, "model"> {
  /** Where keys and addresses are read. By default `process.env`. */
  env?: Record<string, string | undefined>;
}

/**
 * A model by its LiteLLM name. A missing key is refused here, before any request.
 *
 * @example
 * createModel("anthropic/claude-sonnet-4-6");
 * createModel("openai/qwen3", { endpoint: "http://localhost:8000/v1" });
 */
export function createModel(name: string, { env = process.env, ...spec }: ModelOptions = {}): Model {
  return httpModel({ model: name, ...spec }, env);
}
