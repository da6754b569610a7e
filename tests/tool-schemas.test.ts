import * as api from "are-sim";
import * as apps from "are-sim/apps";
import { expect, test } from "vitest";
import { listTools } from "../packages/core/src/index.ts";
import { declaredTools } from "../packages/core/src/world/tool.ts";
import { Notes } from "../packages/queue/src/notes/notes-app.ts";
import { Fleet } from "../packages/queue/src/outward/fleet.ts";
import { GitHub } from "../packages/queue/src/outward/github.ts";
import { Sandbox } from "../packages/queue/src/sandbox/sandbox.ts";
import { Skills } from "../packages/queue/src/task/skills.ts";
import { Web } from "../packages/queue/src/web/web-app.ts";
import { world } from "../test-support/worlds.ts";

const { App, runScenario, z } = api;
const KEYWORDS = new Set([
  ...["type", "title", "description", "default", "enum", "format", "properties", "required", "additionalProperties"],
  ...["items", "anyOf", "allOf", "$ref", "$defs", "minimum", "maximum"],
  ...["minLength", "maxLength", "minItems", "maxItems"],
]);

/** What OpenAI, Anthropic, Gemini or llama.cpp would refuse. */
function faultsIn(schema, root = schema) {
  const { type, properties = {}, required = [], items, $ref, $defs = {}, anyOf = [], allOf = [], format } = schema;
  const faults = Object.entries({
    "a top level that is no plain object": schema === root && (type !== "object" || schema.anyOf || schema.allOf),
    "an object with no properties": schema !== root && type === "object" && Object.keys(properties).length === 0,
    "a list with no items": type === "array" && !items,
    "a required name that is no property": required.some((name) => !properties[name]),
    "a loose reference": $ref && !root.$defs?.[$ref.replace("#/$defs/", "")],
    "a format": format && format !== "date-time",
    "a huge bound": [schema.minimum, schema.maximum].some((bound) => Math.abs(bound) >= 2 ** 31),
    "a long repetition": [schema.maxLength, schema.maxItems].some((length) => length ** 2 >= 2000),
  }).flatMap(([fault, isFound]) => (isFound ? fault : []));
  const parts = [Object.values(properties), Object.values($defs), anyOf, allOf, items, schema.additionalProperties];
  return [
    ...Object.keys(schema).filter((key) => !KEYWORDS.has(key)),
    ...faults,
    ...parts.flat().flatMap((part) => (typeof part === "object" ? faultsIn(part, root) : [])),
  ];
}

async function offer(definitions, args) {
  class Offered extends App {
    [listTools]() {
      return definitions.map((each) => ({ name: "put", description: "", operation: "write", ...each, run() {} }));
    }
  }
  const seen = {};
  const agent = async ({ tools, call }) => {
    seen.schemas = JSON.parse(JSON.stringify(tools.map(({ inputSchema }) => inputSchema)));
    if (args) seen.outcome = await call("Offered__put", args);
  };
  const { events } = await runScenario(world(undefined, { initAndPopulateApps: () => [new Offered()] }), { agent });
  return { ...seen, args: events[0]?.args };
}

const shipped = [...Object.values({ ...api, ...apps }), Notes, Fleet, GitHub, Sandbox, Skills, Web].filter(
  (each) => each.prototype instanceof App && declaredTools(each.prototype).length > 0,
);

test("each shipped tool has a schema that every server takes", async () => {
  const faults = [];
  let count = 0;
  for (const { name, prototype } of shipped) {
    for (const tool of declaredTools(prototype).filter(({ hidden }) => !hidden)) {
      faults.push(...faultsIn((await offer([tool])).schemas[0]).map((fault) => `${name}__${tool.name}: ${fault}`));
      count++;
    }
  }
  expect(faults).toEqual([]);
  expect(count).toBeGreaterThan(100);
});

test.each([
  [z.string().regex(/(?<!x)\d/), "x1", String.raw`"pattern":"(?<!x)\\d"`],
  [z.email(), "nobody", '{"format":"email"}'],
  [z.iso.datetime(), "noon", '"format":"date-time"'],
  [z.int(), 1.5, '{"type":"integer"}'],
  [z.number().positive().multipleOf(5), 0, '"exclusiveMinimum":0,"multipleOf":5'],
  [z.int().max(1e12), 2e12, '"maximum":1000000000000'],
  [z.string().max(5000).describe("A note."), "x".repeat(5001), 'A note. Schema: {"maxLength":5000}'],
  [z.tuple([z.string(), z.number()]), [1, "a"], '"prefixItems"'],
  [z.record(z.enum(["a"]), z.number()), { b: 1 }, '"properties":{"a":'],
  [z.discriminatedUnion("is", [z.object({ is: z.literal("a") }), z.object({ is: z.literal("b") })]), {}, '["b"]'],
])("case %#: a user's rule is shown in a form that they take, and still holds", async (value, wrong, shown) => {
  const input = z.object({ value });
  const { schemas, outcome } = await offer([{ input }], { value: wrong });
  expect(faultsIn(z.toJSONSchema(input).properties.value, {})).not.toEqual([]);
  expect(faultsIn(schemas[0])).toEqual([]);
  expect(`${JSON.stringify(schemas[0])} ${schemas[0].properties.value.description}`).toContain(shown);
  expect(outcome.error).toContain("invalid arguments");
});

test("a schema may refer to itself, and a map keeps the type of its values", async () => {
  const input = z.object({
    prices: z.record(z.string(), z.number()),
    get child() {
      return input.optional();
    },
  });
  const [{ properties, $defs }] = (await offer([{ input }])).schemas;
  expect(properties).toEqual({
    prices: { type: "object", additionalProperties: { type: "number" } },
    child: { $ref: "#/$defs/type1" },
  });
  expect($defs.type1.properties).toEqual(properties);
});

test("a mounted server's choice at the top becomes one object, and its arguments are repaired too", async () => {
  const form = (key) => ({ properties: { id: { type: "integer" }, [key]: { type: "array" } }, required: ["id", key] });
  const inputSchema = {
    $schema: "draft-07",
    oneOf: [form("add"), { $ref: "#/$defs/drop" }],
    $defs: { drop: form("drop") },
  };
  const { schemas, args } = await offer([{ input: z.looseObject({}), inputSchema }], { id: "1", drop: "[2]" });
  const list = { type: "array", items: {} };
  expect(schemas).toEqual([
    { type: "object", properties: { id: { type: "integer" }, add: list, drop: list }, required: ["id"] },
  ]);
  expect(args).toEqual({ id: 1, drop: [2] });
});
