import { listTools, runEpisode, SystemApp } from "@are-sim/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { world } from "../../../test-support/worlds.ts";
import * as apps from "./index.ts";
import { FILLED_APPS } from "./test-support/filled-apps.ts";

const TEXTS = [
  "",
  " ",
  "\0",
  "\ud800",
  "(",
  "%",
  "/",
  ".",
  "..",
  "a",
  "a/b",
  "a.pdf",
  "a.docx",
  "a.xlsx",
  "x".repeat(5000),
];
const KEYS = ["__proto__", "constructor", "toString", "length"];
const DATES = ["2024-10-15 07:00:00", "0000-00-00 00:00:00", "9999-12-31 23:59:59", "2024-02-31 25:61:61"];
const NUMBERS = [0, 1, -1, 0.5, 2 ** 31, 2 ** 53 - 1, 1e308, -1e308];
const PLAIN = [...TEXTS, ...KEYS, ...DATES, ...NUMBERS, true, false, null, undefined];
const AWKWARD = [
  ...PLAIN,
  [],
  {},
  ...PLAIN.flatMap((each) => [[each], { a: each }]),
  ...KEYS.map((key) => ({ [key]: 1 })),
];

/** Arguments that get past the schema, so that the tool itself meets them. */
function argumentsOf({ input }, values) {
  const fields = Object.entries(input?.shape ?? {}).map(([name, schema]) => {
    const fitting = AWKWARD.filter((value) => schema.safeParse(value).success);
    const known = values[name] ?? schema.options ?? fitting;
    return [name, fc.oneof(fc.constantFrom(...known, undefined), fc.constantFrom(...fitting, undefined))];
  });
  return fc.record(Object.fromEntries(fields), { noNullPrototype: true });
}

const FILES = { path: ["a", "a.pdf", "a.docx", "a.xlsx", "a/b"] };
const SHIPPED = [
  ...FILLED_APPS.map(({ App, state, values }) => [App.name, () => new App().loadState(state), values]),
  ...Object.values(apps)
    .filter((App) => typeof App.prototype?.textOf === "function")
    .map((App) => [App.name, () => new App(), FILES]),
  ["the core's files", () => new (world())({}).files, FILES],
  ["SystemApp", () => new SystemApp(), {}],
];

test.each(SHIPPED)(
  "%s answers any bad input, and never makes it the scenario's error",
  async (_name, create, values) => {
    const app = create();
    const tools = app[listTools]().filter(({ hidden }) => !hidden);
    const call = fc.oneof(
      ...tools.map((tool) => fc.tuple(fc.constant(`${app.name}__${tool.name}`), argumentsOf(tool, values))),
    );
    const faults = new Set();
    for (const calls of fc.sample(fc.array(call, { minLength: 40, maxLength: 40 }), {
      seed: 1,
      numRuns: 20,
    })) {
      const agent = async (handle) => {
        for (const [name, args] of calls) await handle.call(name, args);
      };
      const { status, rationale, events } = await runEpisode(
        world(undefined, { initAndPopulateApps: () => [create()] }),
        { agent },
      );
      if (status !== "pass") faults.add(`${rationale} ${JSON.stringify(events.at(-1).args)}`.slice(0, 300));
    }
    expect([...faults]).toEqual([]);
  },
);
