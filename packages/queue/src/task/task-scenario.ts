import type { App, Environment, ScenarioClass, Verdict } from "@are-sim/core";
import { scenarioOf } from "../scenario-of.ts";

export const NO_ANSWER = "the agent ended without an answer";

/** A note as a Scenario. It passes if the agent delivers, which says nothing of how good the work is. */
export function taskScenario(prompt: string, apps: App[]): ScenarioClass {
  return scenarioOf(hasDelivered, prompt, () => apps);
}

function hasDelivered({ agentMessages, shortfalls }: Environment): Verdict {
  if (shortfalls.length > 0) return { success: false };
  return agentMessages.some((message) => message.trim()) ? { success: true } : { success: false, rationale: NO_ANSWER };
}
