import { runScenario } from "are-sim";
import { expect, test } from "vitest";
import { world } from "../../../../test-support/worlds.ts";

const agent = async ({ call }) => {
  await call("Counter__get_count");
  await call("Counter__bump", { by: 2 });
};
const play = (buildFlow) => runScenario(world(buildFlow), { agent });

test.each(["Counter__get_count", "getCount", "Counter__getCount", "Counter.getCount"])(
  "a test that looks for %s is an error that gives the right name",
  async (name) => {
    const isIt = (call) => call.tool === name;
    for (const buildFlow of [
      (flow) => flow.forbid("x", isIt),
      (flow) => flow.forbid("x", (call) => call.tool !== name),
      (flow) => flow.milestone("x", isIt),
      (flow) => flow.milestone("x", isIt, { withinSeconds: 5 }),
    ])
      expect(await play(buildFlow)).toMatchObject({
        status: "error",
        rationale: `the test of "x" looks for "${name}", but call.tool is "get_count" and call.app is "Counter"`,
      });
  },
);

test("so is one that also depends on the state at the time of the call", async () => {
  const result = await play((flow, { counter }) =>
    flow.forbid("x", (call) => call.tool === "getCount" && !counter.count),
  );
  expect(result.status).toBe("error");
});

test("right tests raise no alarm, even those that count their calls", async () => {
  let calls = 0;
  const seen = new Set();
  const result = await play((flow) => {
    flow.forbid("unlisted", (call) => !["get_count", "bump"].includes(call.tool));
    flow.forbid("like the app's name", (call) => /counter/i.test(call.tool));
    flow.forbid("a third call", () => ++calls > 2);
    flow.forbid("a third tool", (call) => seen.add(call.tool).size > 2);
    flow.forbid("by a table", (call) => ({ get_count: [], bump: [] })[call.tool].length > 0);
  });
  expect(result.status).toBe("pass");
});

test.each([
  ["fail", (flow, { counter }) => flow.forbid("x", counter, "getCount")],
  ["fail", (flow, { counter }) => flow.forbid("x", counter, "bump", ({ by }) => by === 2)],
  ["pass", (flow, { counter }) => flow.forbid("x", counter, "bump", ({ by }) => by === 3)],
  ["pass", (flow, { counter }) => flow.milestone("x", counter, "bump", { withinSeconds: 5 })],
  ["fail", (flow, { counter }) => flow.milestone("x", counter, "jam")],
])("the typed form gives %s", async (status, buildFlow) => {
  expect((await play(buildFlow)).status).toBe(status);
});

test.each(["get_count", "roll"])("the typed form refuses %s", async (name) => {
  await expect(play((flow, { counter }) => flow.forbid("x", counter, name))).rejects.toThrow(
    `Counter offers agents no tool "${name}"; it has bump, getCount, jam`,
  );
});
