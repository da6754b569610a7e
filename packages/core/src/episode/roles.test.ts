import { App, Budget, runScenario, SetupError, tool } from "are-sim";
import { scriptedModel } from "are-sim/testing";
import { expect, test } from "vitest";
import { memorySink, world } from "../../../../test-support/worlds.ts";

const question = { messages: [{ role: "user", text: "Well?" }] };
const saying = (text, usage = {}) => scriptedModel(() => ({ text, usage }));

class Phone extends App {
  @tool({ description: "Ask the user.", operation: "read" })
  async ask() {
    return (await this.world.model("user").generate(question)).text;
  }

  @tool({ description: "Ask, and throw an error of its own.", operation: "read" })
  rethrow() {
    return this.ask().catch(() => Promise.reject(new Error("you dialled wrongly")));
  }

  @tool({ description: "Ask, and hide a failure.", operation: "read" })
  hide() {
    return this.ask().catch(() => "no answer");
  }
}
const Phoning = world(undefined, { initAndPopulateApps: () => [new Phone()] });
const calling = (name) => (handle) => handle.call(`Phone__${name}`);

test("an app's call is metered and recorded under its role, and is no step", async () => {
  const sink = memorySink();
  const models = { user: saying("Yes.", { costUsd: 0.25 }) };
  const result = await runScenario(Phoning, { agent: calling("ask"), models, maxSteps: 0, sink });
  expect(result).toMatchObject({ status: "pass", endTime: 0, usage: { costUsd: 0.25 }, events: [{ result: "Yes." }] });
  expect(sink.records[1]).toMatchObject({ kind: "model", role: "user", actor: "user", ...question });
});

test("an app's call is held to the budget", async () => {
  const agent = async ({ call }) => {
    for (;;) await call("Phone__ask");
  };
  const options = { agent, models: { user: saying("Yes.", { costUsd: 0.5 }) }, budget: new Budget({ maxCostUsd: 1 }) };
  expect(await runScenario(Phoning, options)).toMatchObject({ status: "incomplete", usage: { requests: 2 } });
});

test.each(["ask", "rethrow", "hide"])("a failure inside the tool %s is not the agent's mistake", async (name) => {
  const user = { name: "broken", generate: () => Promise.reject(new Error("down")) };
  const result = await runScenario(Phoning, { agent: calling(name), models: { user } });
  expect(result).toMatchObject({ status: "error", rationale: 'the model for the role "user" failed: down' });
  expect(result.events.filter(({ error, isOutage }) => error && !isOutage)).toEqual([]);
});

test("a role that the run lacks is a set-up error", async () => {
  await expect(runScenario(Phoning, { agent: calling("hide") })).rejects.toEqual(
    new SetupError('this scenario needs a model for the role "user", and the run has none'),
  );
});

test("the agent, its forks and the judge can be given by role, and a shorthand wins", async () => {
  const said = [];
  const think = async ({ model }) => said.push((await model.generate(question)).text);
  const agent = async (handle) => {
    await think(handle);
    await handle.fork([{ name: "a", agent: think }]);
  };
  const Judged = world(undefined, {
    validate: async (_env, { judge }) => ({ success: !!(await think({ model: judge })) }),
  });
  const models = { agent: saying("agent"), fork: saying("fork"), judge: saying("judge") };
  const sink = memorySink();
  await runScenario(Judged, { agent, models, sink });
  await runScenario(Judged, { agent, models, model: saying("short") });
  expect(said).toEqual(["agent", "fork", "judge", "short", "fork", "judge"]);
  expect(sink.records.flatMap(({ role }) => role ?? [])).toEqual(["agent", "agent", "judge"]);
});
