import { App, runScenario, Scenario, tool, z } from "are-sim";
import { expect, test } from "vitest";
import { ask, memorySink, world } from "../../../../test-support/worlds.ts";
import { emptyUsage } from "../model.ts";

function throwing(error, live) {
  class Desk extends App {
    @tool({ description: "Stamp.", operation: "write", input: z.object({ copies: z.number() }), live })
    stamp() {
      throw error;
    }
  }
  return world(undefined, { initAndPopulateApps: () => [new Desk()] });
}
const stamping = (copies) => (handle) => handle.call("Desk__stamp", { copies });

test.each([false, true])("a bug in a tool is an error, also in a replay (live: %s)", async (live) => {
  for (const Bug of [TypeError, ReferenceError, RangeError]) {
    const sink = memorySink();
    for (const options of [{ sink }, { replay: sink.records }])
      expect(await runScenario(throwing(new Bug("oops"), live), { agent: stamping(1), ...options })).toMatchObject({
        status: "error",
        rationale: "the tool Desk__stamp threw: oops",
      });
  }
});

test("wrong arguments, a refusal and text that does not parse are the agent's", async () => {
  for (const [error, copies] of [
    [new TypeError(), "one"],
    [new Error("no"), 1],
    [new SyntaxError("no"), 1],
  ]) {
    const { status, events } = await runScenario(throwing(error, false), { agent: stamping(copies) });
    expect([status, typeof events[0].error]).toEqual(["pass", "string"]);
  }
});

test("episodes do not share what lies inside a parameter's default", async () => {
  class Basket extends Scenario.withParams(z.object({ basket: z.any().default({ items: [], seen: new Set() }) })) {
    initAndPopulateApps = () => [];
    buildEventsFlow() {}
    validate() {
      const { items, seen } = this.params.basket;
      return { success: items.push("egg") === 1 && seen.add({}).size === 1 };
    }
  }
  expect([(await runScenario(Basket)).status, (await runScenario(Basket)).status]).toEqual(["pass", "pass"]);
});

test("what a judge spends, on cut-off requests too, is told apart from the agent's", async () => {
  const usage = (inputTokens) => ({ ...emptyUsage(), inputTokens });
  const model = (tokens) => ({
    name: "m",
    async generate(_request, { spend }) {
      spend(usage(tokens));
      return { text: "Hi.", toolCalls: [], stop: "end", usage: usage(tokens) };
    },
  });
  const Judged = world(ask, {
    validate: async (_env, { judge }) => ({ success: !!(await judge.generate({ messages: [] })) }),
  });
  const result = await runScenario(Judged, { model: model(1), judge: model(100) });
  expect([result.usage, result.usageByRole]).toEqual([usage(202), { judge: usage(200) }]);
});

test.each([
  ["anthropic/claude-sonnet-4-6", 0.003],
  ["claude-sonnet-4-6", 0.003],
  ["mine/unlisted", null],
])("spending on %s with no cost is priced at %s", async (model, costUsd) => {
  const agent = async ({ spend }) => spend({ ...emptyUsage(), requests: 1, inputTokens: 1000, costUsd: null }, model);
  expect((await runScenario(world(), { agent })).usage.costUsd).toBe(costUsd);
});
