import {
  AgentUserInterface,
  type App,
  type Environment,
  type EventFlow,
  registerScenario,
  Scenario,
  type Verdict,
} from "are-sim";

@registerScenario("one_request")
export class OneRequest extends Scenario {
  ui = new AgentUserInterface();

  initAndPopulateApps(): App[] {
    return [this.ui];
  }

  buildEventsFlow(flow: EventFlow): void {
    flow.user(this.ui).sendMessageToAgent({ content: "What is the capital of France?" });
  }

  validate(env: Environment): Verdict {
    return { success: /\bParis\b/.test(env.agentMessages.at(-1) ?? "") };
  }
}
