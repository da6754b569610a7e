// npx are-run --scenario-file examples/custom-app/scenario.ts
import {
  AgentUserInterface,
  App,
  type Environment,
  type EventFlow,
  registerScenario,
  Scenario,
  tool,
  type Verdict,
  z,
} from "are-sim";

class Counter extends App {
  count = 0;

  @tool({ description: "Add to the count, and return it.", operation: "write", input: z.object({ by: z.number() }) })
  bump({ by }: { by: number }): number {
    this.count += by;
    return this.count;
  }
}

@registerScenario("count_up")
export class CountUp extends Scenario.withParams(z.object({ goal: z.number().default(3) })) {
  static description = "Bring a counter to a given number.";

  ui = new AgentUserInterface();
  counter = new Counter();

  initAndPopulateApps(): App[] {
    return [this.ui, this.counter];
  }

  buildEventsFlow(flow: EventFlow): void {
    const { goal } = this.params;
    const ask = flow.user(this.ui).sendMessageToAgent({ content: `Count to ${goal}.` });
    flow.oracle(this.counter).bump({ by: goal }).dependsOn(ask, { delaySeconds: 1 });
  }

  validate(env: Environment): Verdict {
    const { count } = this.counter;
    return { success: count === this.params.goal, rationale: `count is ${count} at ${env.now} s`, metrics: { count } };
  }
}
