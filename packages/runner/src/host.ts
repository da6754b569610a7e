import type { AgentDefinition, Env, ModelAccess, ModelDefinition } from "@are-sim/agents";
import type { Agent, Model } from "@are-sim/core";
import type { RunPlan } from "./plan.ts";
import type { Player } from "./player.ts";
import type { Source } from "./source.ts";

/** What a process can make of the names in a plan. */
export interface Host {
  env: Env;
  /** The source that made a plan, found by its id. */
  openSource(plan: RunPlan): Source | Promise<Source>;
  /** A user's function, or a guest. */
  loadAgent(name: string, definition: AgentDefinition): Promise<Agent>;
  /** What a config holds for a model whose definition `needsCode`. */
  loadModel?(name: string, definition: ModelDefinition): Promise<ModelAccess>;
  /** Models that the caller has made, by name. */
  models?: ReadonlyMap<string, Model>;
  /** Plays a plan in supervised child processes. Without it, users' code runs in this one. */
  isolate?(plan: RunPlan, env: Env): Player;
}
