import { runScenario } from "are-sim";
import { describe, expect, test } from "vitest";
import { timeline, world } from "../../../../test-support/worlds.ts";

const isBump = (call) => call.tool === "bump";
const bumpAfter =
  (seconds) =>
  async ({ wait, call }) => {
    await wait(seconds);
    await call("Counter__bump", { by: 1 });
  };

describe("a milestone", () => {
  const Deadline = world((flow, { counter }) => {
    const reached = flow.milestone("bumped", isBump, { withinSeconds: 30 }).withId("m");
    flow.env(counter).getCount().withId("after").dependsOn(reached, { delaySeconds: 1 });
  });

  test("releases what follows it, and counts a call exactly on its deadline", async () => {
    const result = await runScenario(Deadline, { agent: bumpAfter(30) });
    expect(result.status).toBe("pass");
    expect(timeline(result)).toEqual(["CALL#1@30", "m@30", "after@31"]);
  });

  test("fails the episode at its deadline", async () => {
    const result = await runScenario(Deadline, { agent: bumpAfter(31) });
    expect(result).toMatchObject({ status: "fail", rationale: 'milestone "bumped" was not reached within 30 s' });
    expect(timeline(result)).toEqual(["m@30"]);
  });

  test("is not reached by the environment or by a call that failed", async () => {
    const Open = world((flow, { counter }) => {
      flow.milestone("did anything", () => true);
      flow.env(counter).bump({ by: 1 });
    });
    const result = await runScenario(Open, { agent: ({ call }) => call("Counter__jam") });
    expect(result).toMatchObject({ status: "fail", rationale: 'milestone "did anything" was never reached' });
  });

  test("is reached by the oracle", async () => {
    const Solved = world((flow, { counter }) => [
      flow.milestone("bumped", isBump),
      flow.oracle(counter).bump({ by: 1 }),
    ]);
    expect((await runScenario(Solved)).status).toBe("pass");
  });
});

describe("a forbidden action", () => {
  test("ends the episode at once, even for an agent that catches errors", async () => {
    const agent = async ({ call }) => {
      for (let tries = 0; tries < 3; tries++) await call("Counter__bump", { by: 1 }).catch(() => {});
    };
    const result = await runScenario(
      world((flow) => flow.forbid("no bumping", isBump)),
      { agent },
    );
    expect(result).toMatchObject({ status: "fail", rationale: 'forbidden action "no bumping": Counter__bump at 0 s' });
    expect(result.events.map(({ type }) => type)).toEqual(["AGENT", "VALIDATION"]);
  });

  test("is in force only from its due time until it lapses", async () => {
    const Window = world((flow) =>
      flow.forbid("no bumping", isBump, { withinSeconds: 10 }).dependsOn(null, { delaySeconds: 5 }),
    );
    const statuses = [];
    for (const seconds of [4, 5, 15, 16])
      statuses.push((await runScenario(Window, { agent: bumpAfter(seconds) })).status);
    expect(statuses).toEqual(["pass", "fail", "fail", "pass"]);
  });
});
