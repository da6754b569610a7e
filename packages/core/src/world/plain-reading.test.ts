import { App, runScenario, tool, z } from "are-sim";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ask, memorySink, world } from "../../../../test-support/worlds.ts";

const REPAIRED = { "agent.repairedArguments": 1 };
const tree = z.object({
  size: z.number(),
  get parts() {
    return z.array(tree).optional();
  },
});

async function send(input, args) {
  class Shelf extends App {
    @tool({ description: "Put.", operation: "write", input })
    put(_args) {}
  }
  const Shelves = world(() => {}, { initAndPopulateApps: () => [new Shelf()] });
  const { events, metrics } = await runScenario(Shelves, { agent: ({ call }) => call("Shelf__put", args) });
  return { args: events[0].args, error: events[0].error, metrics };
}
const sendOne = (schema, value) => send(z.object({ value: schema }), { value });

test.each([
  [z.array(z.string()), '["rice", "2"]', ["rice", "2"]],
  [z.number(), "-2.5", -2.5],
  [z.int().nullable(), "2", 2],
  [z.boolean(), "false", false],
  [z.boolean(), "True", true],
  [z.literal([1, 2]), "2", 2],
  [z.enum(["all"]).or(z.number()), "2", 2],
  [z.tuple([z.string(), z.number()]), ["1", "1"], ["1", 1]],
  [z.record(z.string(), z.number()), { a: "1" }, { a: 1 }],
  [z.string().optional(), null, undefined],
  [z.number().default(4), null, 4],
  [tree, '{"size": "1", "parts": [{"size": 2, "parts": null}]}', { size: 1, parts: [{ size: 2 }] }],
  [
    z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("id"), is: z.string() }),
      z.object({ kind: z.literal("count"), is: z.number() }),
    ]),
    { kind: "count", is: "3" },
    { kind: "count", is: 3 },
  ],
])("case %#: an argument with one plain meaning is repaired", async (schema, sent, value) => {
  expect(await sendOne(schema, sent)).toEqual({ args: { value }, metrics: REPAIRED });
});

test.each([
  [z.array(z.string()), "rice"],
  [z.string(), 1.1],
  [z.string(), null],
  [z.number(), ""],
  [z.number(), "1,234"],
  [z.number(), "007"],
  [z.number(), "12345678901234567890"],
  [z.number().max(5), "6"],
  [z.boolean(), "1"],
  [z.array(z.number().optional()), [null]],
  [z.record(z.string(), z.number()), { a: null }],
  [z.string().min(5).or(z.number()), "12"],
  [z.object({ a: z.number(), b: z.string() }).or(z.object({ a: z.string(), b: z.number() })), { a: "1", b: "2" }],
])("case %#: any other is refused as it was sent", async (schema, value) => {
  expect(await sendOne(schema, value)).toEqual({
    args: { value },
    error: expect.stringContaining("invalid arguments"),
    metrics: {},
  });
});

test.each([
  [z.string(), "[1]", "[1]"],
  [z.string().or(z.number()), "2", "2"],
  [z.string().nullable().default("x"), null, null],
  [z.coerce.number(), "2", 2],
  [z.number().catch(0), "2", 0],
])("case %#: a valid call is left alone", async (schema, sent, value) => {
  expect(await sendOne(schema, sent)).toEqual({ args: { value }, metrics: {} });
});

test("whichever parts are sent as text, the tool gets the same arguments", () => {
  const row = z.object({ name: z.string(), count: z.int(), isOpen: z.boolean() });
  const name = fc.oneof(fc.string(), fc.json());
  const rows = fc.array(fc.record({ name, count: fc.integer(), isOpen: fc.boolean() }, { noNullPrototype: true }));
  return fc.assert(
    fc.asyncProperty(rows, fc.infiniteStream(fc.boolean()), async (rows, coins) => {
      const encode = (value) => {
        if (typeof value === "string") return value;
        let copy = value;
        if (Array.isArray(value)) copy = value.map(encode);
        else if (typeof value === "object")
          copy = Object.fromEntries(Object.entries(value).map(([key, each]) => [key, encode(each)]));
        return coins.next().value ? JSON.stringify(copy) : copy;
      };
      const { args, error } = await send(z.object({ rows: z.array(row) }), encode({ rows }));
      expect([args, error]).toEqual([{ rows }, undefined]);
    }),
    { seed: 2, numRuns: 100 },
  );
});

test("a guard sees the repaired call, and the trace keeps what was sent", async () => {
  const sink = memorySink();
  const Guarded = world((flow, { counter }) => flow.forbid("nine", counter, "bump", ({ by }) => by === 9));
  const result = await runScenario(Guarded, { sink, agent: ({ call }) => call("Counter__bump", { by: "9" }) });
  expect(result).toMatchObject({ status: "fail", metrics: REPAIRED });
  expect(sink.records.find(({ kind }) => kind === "note").data).toEqual({ tool: "Counter__bump", sent: { by: "9" } });
});

test("a fork's message that was encoded twice goes to its parent, not to the user", async () => {
  const helper = ({ call }) => call("AgentUserInterface__send_message_to_user", '{"content": "Found."}');
  let replies;
  const agent = async ({ fork }) => {
    replies = await fork([{ name: "helper", agent: helper }]);
  };
  expect((await runScenario(world(ask), { agent })).finalMessage).toBeUndefined();
  expect(replies).toEqual([{ name: "helper", reply: "Found." }]);
});
