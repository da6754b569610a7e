import { runScenario, SetupError } from "are-sim";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ask, Counter, memorySink, timeline, world } from "../../../../test-support/worlds.ts";

const run = (build, members) => runScenario(world(build, members), { oracle: true });
const bump = (flow, { counter }, id, by = 1) => flow.env(counter).bump({ by }).withId(id);

describe("order and time", () => {
  test("an event is due when its last parent has run, plus its delay", async () => {
    const result = await run((flow, s) => {
      const late = bump(flow, s, "late").dependsOn(null, { delaySeconds: 60 });
      const early = bump(flow, s, "early").dependsOn(null, { delaySeconds: 0.5 });
      bump(flow, s, "join").dependsOn([late, early], { delaySeconds: 1 });
    });
    expect(timeline(result)).toEqual(["early@0.5", "late@60", "join@61"]);
    expect(result.rationale).toBe("count is 3 at 61 s");
  });

  test("an event with no id is numbered by its place, however many there are", async () => {
    const ids = Array.from({ length: 2100 }, (_, place) => `ENV#${place + 1}`);
    const { events } = await run((flow, s) => {
      for (const _ of ids) flow.env(s.counter).bump({ by: 1 });
    });
    expect(events.map(({ id }) => id)).toEqual(ids);
  });

  test("ties run in the order of declaration, unless the scenario has its own", async () => {
    const build = (flow, s) => {
      const first = bump(flow, s, "c");
      bump(flow, s, "b").dependsOn(first);
      bump(flow, s, "a");
    };
    expect(timeline(await run(build))).toEqual(["c@0", "b@0", "a@0"]);
    expect(timeline(await run(build, { compareTies: (a, b) => a.id.localeCompare(b.id) }))).toEqual([
      "a@0",
      "c@0",
      "b@0",
    ]);
  });

  test("the clock starts at startTime, and an event exactly at the end of the duration still runs", async () => {
    const build = (flow, s) =>
      [10, 11].map((delaySeconds) => bump(flow, s, `after ${delaySeconds}`).dependsOn(null, { delaySeconds }));
    expect(timeline(await run(build, { startTime: 1000, duration: 10 }))).toEqual(["after 10@1010"]);
  });

  test("arguments can use an earlier result, and are logged with their defaults", async () => {
    const { events } = await run((flow, s) => {
      const first = flow.env(s.counter).bump({});
      flow
        .oracle(s.counter)
        .bump(() => ({ by: first.result + 10 }))
        .dependsOn(first);
    });
    expect(events).toMatchObject([
      { kind: "event", type: "ENV", app: "Counter", tool: "bump", args: { by: 1 }, result: 1 },
      { type: "AGENT", args: { by: 11 }, result: 12 },
    ]);
  });

  test("a later change to an app's state does not rewrite the log", async () => {
    const { events } = await run((flow, s) => {
      flow.env(s.ui).getAllMessages();
      ask(flow, s);
    });
    expect(events[0].result).toEqual([]);
  });
});

describe("conditions", () => {
  test("fire at the write that makes them true, even if the next write undoes it", async () => {
    const result = await run((flow, s) => {
      const reached = flow.when(() => s.counter.count === 2).withId("two");
      for (const id of ["a", "b", "c"]) bump(flow, s, id).dependsOn(null, { delaySeconds: 7 });
      bump(flow, s, "then").dependsOn(reached, { delaySeconds: 1 });
    });
    expect(timeline(result)).toEqual(["a@7", "b@7", "two@7", "c@7", "then@8"]);
  });

  test("are not tested when nothing was written", async () => {
    let tests = 0;
    await run((flow, s) => {
      flow.when(() => ++tests < 0);
      flow.env(s.counter).getCount().dependsOn(null, { delaySeconds: 604_800 });
    });
    expect(tests).toBe(1);
  });

  test("can read the clock at an interval", async () => {
    const result = await run((flow) => flow.when((env) => env.now >= 100, { everySeconds: 60 }).withId("late"));
    expect(timeline(result)).toEqual(["late@120"]);
  });

  test("give up after withinSeconds", async () => {
    const result = await run((flow, s) => {
      flow.when(() => s.counter.count > 0, { withinSeconds: 5 });
      bump(flow, s, "too late").dependsOn(null, { delaySeconds: 6 });
    });
    expect(timeline(result)).toEqual(["too late@6"]);
  });

  test("one that never holds cannot keep the episode alive", async () => {
    const warnings = [];
    const Never = world((flow) => flow.when(() => false, { everySeconds: 1 }).withId("never"));
    expect((await runScenario(Never, { onWarning: (text) => warnings.push(text) })).status).toBe("pass");
    expect(warnings).toEqual([expect.stringContaining('"never" was given up')]);
  });
});

describe("a wrong graph is refused before the run, by name", () => {
  let foreign;
  test.each([
    [
      'cycle: "a" -> "b" -> "a"',
      (flow, s) => {
        const a = bump(flow, s, "a");
        a.dependsOn(bump(flow, s, "b").dependsOn(a));
      },
    ],
    [
      'cycle: "a" -> "a"',
      (flow, s) => {
        foreign = bump(flow, s, "a");
        foreign.dependsOn(foreign);
      },
    ],
    ['two events have the id "a"', (flow, s) => [bump(flow, s, "a"), bump(flow, s, "a")]],
    [
      '"b" (Counter__bump) depends on "a" (Counter__bump), which is no event of this flow',
      (flow, s) => bump(flow, s, "b").dependsOn(foreign),
    ],
    ["depends on undefined", (flow, s) => bump(flow, s, "b").dependsOn(undefined)],
    ["must be 0 or more seconds, not -1", (flow, s) => bump(flow, s, "a").dependsOn(null, { delaySeconds: -1 })],
    ["not NaN", (flow, s) => bump(flow, s, "a").dependsOn(null, { delaySeconds: Number.NaN })],
    ["the app Counter, which initAndPopulateApps did not return", (flow) => flow.env(new Counter())],
    ['"a" (Counter__bump) has not run yet', (flow, s) => bump(flow, s, "b", bump(flow, s, "a").result)],
  ])("%s", async (message, build) => {
    const error = await run(build).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(SetupError);
    expect(error.message).toContain(message);
  });
});

describe("scenario code that throws makes an error", () => {
  test.each([
    ['event "x" (Counter__jam) threw: jammed', (flow, s) => flow.env(s.counter).jam().withId("x")],
    ["invalid arguments: by:", (flow, s) => flow.oracle(s.counter).bump({ by: "2" })],
    ['the test of "x" threw: jammed', (flow, s) => flow.when(() => s.counter.jam()).withId("x")],
    ["must not be async", (flow) => flow.when(async () => false)],
  ])("%s", async (rationale, build) => {
    expect(await run(build)).toMatchObject({ status: "error", rationale: expect.stringContaining(rationale) });
  });

  test("unless the event is allowed to fail", async () => {
    const { status, events } = await run((flow, s) =>
      bump(flow, s, "next").dependsOn(flow.env(s.counter).jam().allowFailure()),
    );
    expect(status).toBe("pass");
    expect(events).toMatchObject([{ error: "jammed" }, { id: "next" }]);
    expect(events[0]).not.toHaveProperty("result");
  });
});

describe("any graph", () => {
  const node = fc.record({
    parents: fc.array(fc.nat(), { maxLength: 3 }),
    delay: fc.constantFrom(0, 0, 0.25, 1, 7),
    declaredAt: fc.nat(),
  });
  const graphs = fc.array(node, { minLength: 1, maxLength: 40, size: "max" }).map((nodes) =>
    nodes.map((each, index) => ({
      ...each,
      index,
      parents: index ? each.parents.map((parent) => parent % index) : [],
    })),
  );
  const toScenario = (nodes) =>
    world((flow, { counter }) => {
      const events = [];
      for (const { index } of nodes.toSorted((a, b) => a.declaredAt - b.declaredAt))
        events[index] = flow.env(counter).roll().withId(`e${index}`);
      for (const { index, parents, delay } of nodes)
        events[index].dependsOn(
          parents.map((parent) => events[parent]),
          { delaySeconds: delay },
        );
    });
  const holds = (...parts) => fc.assert(fc.asyncProperty(...parts), { seed: 20270102, numRuns: 150 });

  test("runs each event once, after its parents, at exactly its due time", () =>
    holds(graphs, async (nodes) => {
      const { events } = await runScenario(toScenario(nodes));
      const place = (index) => events.findIndex(({ id }) => id === `e${index}`);
      expect(events).toHaveLength(nodes.length);
      for (const { index, parents, delay } of nodes) {
        for (const parent of parents) expect(place(parent)).toBeLessThan(place(index));
        expect(events[place(index)].time).toBe(
          Math.max(0, ...parents.map((parent) => events[place(parent)].time)) + delay,
        );
      }
    }));

  const moves = fc.array(fc.tuple(fc.constantFrom("wait", "step", "tool wait", "call"), fc.nat(9)), { maxLength: 8 });
  const toAgent = (lanes) => async (handle) => {
    const [own, ...others] = lanes.map((lane) => async ({ wait, step, call }) => {
      for (const [move, amount] of lane) {
        if (move === "wait") await wait(amount);
        if (move === "step")
          await step(() => new Promise((done) => (Math.random() < 0.5 ? setImmediate(done) : done())));
        if (move === "tool wait") await call("SystemApp__wait_for_notification", { timeout: amount });
        await call("Counter__bump", { by: amount });
      }
    });
    await handle.fork(
      others.map((agent, index) => ({ name: `fork ${index}`, agent })),
      { concurrency: 2 },
    );
    await own(handle);
  };
  const agents = fc.array(moves, { minLength: 1, maxLength: 4 }).map(toAgent);

  test("never turns time back, whatever an agent and its forks do", () =>
    holds(graphs, agents, async (nodes, agent) => {
      const { status, events } = await runScenario(toScenario(nodes), { agent });
      const times = events.map(({ time }) => time);
      expect(status).toBe("pass");
      expect(times).toEqual(times.toSorted((a, b) => a - b));
    }));

  test("gives one trace for one seed, and another for another", () =>
    holds(graphs, agents, fc.nat(), async (nodes, agent, seed) => {
      const traceFor = async (given) => {
        const sink = memorySink();
        await runScenario(toScenario(nodes), { agent, seed: given, sink });
        return JSON.stringify(sink.records.slice(1));
      };
      expect(await traceFor(seed)).toBe(await traceFor(seed));
      expect(await traceFor(seed + 1)).not.toBe(await traceFor(seed));
    }));
});
