import {
  AgentUserInterface,
  type App,
  type Environment,
  type EventFlow,
  Scenario,
  type ScenarioClass,
  type ValidationContext,
  type Verdict,
} from "@are-sim/core";

type Validate = (env: Environment, context: ValidationContext) => Verdict | Promise<Verdict>;

/** A Scenario with a validator of its own. With no `prompt` nothing happens in it, and only stored work is judged. */
export function scenarioOf(
  validate: Validate,
  prompt?: string,
  makeApps = (): App[] => [],
  strategy?: Scenario["strategy"],
): ScenarioClass {
  return class QueueTask extends Scenario {
    readonly ui = new AgentUserInterface();
    override readonly strategy = strategy;

    initAndPopulateApps(): App[] {
      return [this.ui, ...makeApps()];
    }

    buildEventsFlow(flow: EventFlow): void {
      if (prompt !== undefined) flow.user(this.ui).sendMessageToAgent({ content: prompt }).withId("user_request");
    }

    validate(env: Environment, context: ValidationContext): ReturnType<Validate> {
      return validate(env, context);
    }
  };
}
