// npx tsx examples/custom-agent/run.ts
import { type Agent, runScenario } from "are-sim";
import { CountUp } from "../custom-app/scenario.ts";

/** Any async function is an agent. This one needs no model; yours can call its own, or `handle.model`. */
const agent: Agent = async ({ wait, call, reply }) => {
  for (const { text } of await wait()) {
    const goal = Number(text.match(/\d+/));
    const { result, error } = await call("Counter__bump", { by: goal });
    await reply(error ?? `The count is ${result}.`);
  }
};

const { status, rationale } = await runScenario(CountUp, { agent, params: { goal: 7 } });
console.log(status, rationale);
