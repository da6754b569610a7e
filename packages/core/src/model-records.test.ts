import { runScenario } from "are-sim";
import { scriptedModel } from "are-sim/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { memorySink, world } from "../../../test-support/worlds.ts";
import { requestsIn, roleOf } from "./index.ts";

async function traceOf(agent, model = scriptedModel(() => "Fine."), members = {}) {
  const sink = memorySink();
  const { status } = await runScenario(world(undefined, members), { agent, model, judge: model, sink });
  expect(status).toBe("pass");
  return sink.records;
}

test("an agent that rebuilds its request for each call writes each part once", async () => {
  const trace = await traceOf(async ({ model, tools }) => {
    const messages = [];
    for (let step = 0; step < 100; step++) {
      messages.push({ role: "user", text: `step ${step}` });
      await model.generate(structuredClone({ system: "Be brief.", tools, messages }));
    }
  });
  const calls = trace.filter(({ kind }) => kind === "model");
  expect(calls.flatMap(({ messages }) => messages)).toHaveLength(100);
  expect(calls.filter(({ system, tools }) => system || tools)).toEqual([calls[0]]);
});

test("the trace holds what each call was shown, however the agent edits its request in place", () => {
  const edits = {
    add: ({ messages }, text) =>
      messages.push({ role: "tool", results: [{ id: "1", name: "a", text, isError: false }] }),
    drop: ({ messages }) => messages.pop(),
    rewrite: ({ messages }, text) => Object.assign(messages[0]?.results[0] ?? {}, { text }),
    system: (request, text) => Object.assign(request, { system: text }),
    addTool: ({ tools }, name) => tools.push({ name, description: "", operation: "read", inputSchema: {} }),
    editTool: ({ tools }, title) => Object.assign(tools[0]?.inputSchema ?? {}, { title }),
    dropTools: ({ tools }) => tools.splice(0),
  };
  const moves = fc.array(fc.tuple(fc.constantFrom(...Object.keys(edits)), fc.constantFrom("", "a", "b")), {
    minLength: 1,
    maxLength: 20,
    size: "max",
  });
  const property = fc.asyncProperty(moves, async (steps) => {
    const shown = [];
    const request = { system: "", tools: [], messages: [] };
    const trace = await traceOf(async ({ model }) => {
      for (const [edit, text] of steps) {
        edits[edit](request, text);
        shown.push(structuredClone(request));
        await model.generate(request);
      }
      edits.rewrite(request, "too late");
    });
    expect(requestsIn(trace).map((call) => call.request)).toEqual(shown);
  });
  return fc.assert(property, { seed: 20270102, numRuns: 100 });
});

test("a fork that is named judge is still the agent, with a conversation of its own", async () => {
  const messages = [{ role: "user", text: "Well?" }];
  const fork = { name: "judge", agent: ({ model }) => model.generate({ system: "Work.", messages }) };
  const validate = async (_env, { judge }) => ({ success: !!(await judge.generate({ messages })) });
  const calls = requestsIn(await traceOf((handle) => handle.fork([fork]), undefined, { validate }));
  expect(calls.map(({ record, request }) => `${roleOf(record)}: ${request.system}`)).toEqual([
    "agent: Work.",
    "judge: ",
  ]);
});

test("a stored record with no role gets it from its actor", () => {
  expect(["judge", "main", "a/b"].map((actor) => roleOf({ actor }))).toEqual(["judge", "agent", "agent"]);
});

test("a model call has a wall-clock time, and an event has the id of the model's tool call", async () => {
  const before = Date.now();
  const [, call, ...events] = await traceOf(async ({ model, call }) => {
    await model.generate({ messages: [] });
    for (const name of ["Counter__bump", "No__such"]) await call(name, {}, { callId: `for ${name}` });
  });
  expect(call.startedAt).toBeGreaterThanOrEqual(before);
  expect(events.flatMap(({ callId }) => callId ?? [])).toEqual(["for Counter__bump", "for No__such"]);
});

test("an agent that edits a reply's tool calls does not rewrite its record", async () => {
  const agent = async ({ model }) =>
    Object.assign((await model.generate({ messages: [] })).toolCalls[0], { name: "b" });
  const [, { reply }] = await traceOf(agent, scriptedModel([{ calls: [{ name: "a" }] }]));
  expect(reply.toolCalls).toMatchObject([{ name: "a" }]);
});
