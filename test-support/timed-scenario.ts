/** Two turns and a timed event: bump by 1, hear of the world's bump at 60 s, reply, and do as asked 30 s after that. */
export const TIMED_SCENARIO = `
import { AgentUserInterface, App, registerScenario, Scenario, SystemApp, tool, z } from "are-sim";

class Counter extends App {
  count = 0;
  @tool({ description: "Add.", operation: "write", input: z.object({ by: z.number() }), notify: ({ by }) => "someone added " + by })
  bump({ by }) { return (this.count += by); }
}

@registerScenario("timed")
export class Timed extends Scenario {
  ui = new AgentUserInterface();
  counter = new Counter();
  initAndPopulateApps() { return [this.ui, this.counter, new SystemApp()]; }
  buildEventsFlow(flow) {
    console.log("a scenario may log");
    const ask = flow.user(this.ui).sendMessageToAgent({ content: "Add 1, and tell me when someone else adds." });
    const other = flow.env(this.counter).bump({ by: 10 }).dependsOn(ask, { delaySeconds: 60 });
    const reply = flow.oracle(this.ui).sendMessageToUser({ content: "They did." }).dependsOn(other);
    flow.user(this.ui).sendMessageToAgent({ content: "Now add 100." }).dependsOn(reply, { delaySeconds: 30 });
  }
  validate(env) {
    return { success: this.counter.count === 111 && env.agentMessages.length === 2, rationale: this.counter.count + ": " + env.agentMessages };
  }
}`;

export const eventsIn = (trace) =>
  trace.flatMap(({ kind, type, tool, time }) => (kind === "event" ? `${time} ${type} ${tool}` : []));
