/** A user's project: a scenario that takes its sums from a dataset, and agents of their own. */
const SCENARIO = `
import { AgentUserInterface, App, registerScenario, Scenario, tool, z } from "are-sim";
class Till extends App {
  total: number | undefined;
  @tool({ description: "Enter the total.", operation: "write", input: z.object({ total: z.number() }) })
  enter({ total }: { total: number }) { this.total = total; }
}
@registerScenario("sums")
export class Sums extends Scenario.withParams(z.object({ a: z.number(), b: z.number(), label: z.string().default("") })) {
  tags = ["arithmetic"];
  ui = new AgentUserInterface();
  till = new Till();
  initAndPopulateApps() { return [this.ui, this.till]; }
  buildEventsFlow(flow) {
    const { a, b } = this.params;
    const ask = flow.user(this.ui).sendMessageToAgent({ content: a + " plus " + b });
    flow.oracle(this.till).enter({ total: a + b }).dependsOn(ask);
  }
  validate() { return { success: this.till.total === this.params.a + this.params.b, rationale: "it entered " + this.till.total }; }
}`;

/** Each notes its work in calls.log. With STALL_AT in the environment, `careful` waits for ever at that row. */
const AGENTS = `
import { appendFileSync } from "node:fs";
import type { Agent } from "are-sim";
const adding = (name: string, add: (a: number, b: number) => number): Agent => async ({ wait, call, reply }) => {
  const [request] = await wait();
  const [a, b] = request.text.split(" plus ").map(Number);
  if (name === "careful" && String(a) === process.env.STALL_AT) await new Promise(() => {});
  appendFileSync("calls.log", name + " " + a + "\\n");
  await call("Till__enter", { total: add(a, b) });
  await reply("Done.");
};
export const careful = adding("careful", (a, b) => a + b);
export default adding("hasty", (a, b) => (a % 4 === 0 ? a : a + b));`;

/** Every fourth row has the tag `hard`, and is one that `hasty` gets wrong. */
export const csvOf = (rows) =>
  `id,tags,a,b\n${Array.from({ length: rows }, (_, index) => `row-${index + 1},${(index + 1) % 4 ? "easy" : "hard"},${index + 1},0.5\n`).join("")}`;

export const ownProject = (rows) => ({
  "scenarios/sums.ts": SCENARIO,
  "agents.ts": AGENTS,
  "cases.csv": csvOf(rows),
});
