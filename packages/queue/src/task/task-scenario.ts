import {
  AgentUserInterface,
  type App,
  type Environment,
  type EventFlow,
  Scenario,
  type ScenarioClass,
  type Verdict,
} from "@are-sim/core";

export const NO_ANSWER = "the agent ended without an answer";

/** A note as a Scenario. It passes if the agent delivers, which says nothing of how good the work is. */
export function taskScenario(prompt: string, apps: readonly App[]): ScenarioClass {
  return class QueueTask extends Scenario {
    readonly ui = new AgentUserInterface();

    initAndPopulateApps(): App[] {
      return [this.ui, ...apps];
    }

    buildEventsFlow(flow: EventFlow): void {
      flow.user(this.ui).sendMessageToAgent({ content: prompt }).withId("user_request");
    }

    validate({ agentMessages, shortfalls }: Environment): Verdict {
      if (shortfalls.length > 0) return { success: false };
      return agentMessages.some((message) => message.trim())
        ? { success: true }
        : { success: false, rationale: NO_ANSWER };
    }
  };
}
