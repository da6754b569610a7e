import { listTools, toJson } from "@are-sim/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as apps from "./index.ts";
import { FILLED_APPS } from "./test-support/filled-apps.ts";

const COMMON_VALUES = ["Rent", "2024-10-15 07:00:00", "2024-10-16 07:00:00", 0, 1, 2, true, false, ["Rent"]];
const UNKNOWN_IDS = ["constructor", "__proto__"];

/** The fields that ARE's reads change too: opening an email marks it, and quotes and waits are kept. */
const TOUCHED_BY_READS = {
  get_email_by_id: ["is_read"],
  get_email_by_index: ["is_read"],
  get_quotation: ["quotation_history"],
  list_rides: ["quotation_history"],
  get_current_ride_status: ["delay", "delay_history"],
};

/** Arguments that each pass their own schema, mostly with values that the app knows. */
function argumentsOf({ input }, values) {
  const fields = Object.entries(input?.shape ?? {}).map(([name, schema]) => {
    const fitting = (candidates) => candidates.filter((value) => schema.safeParse(value).success);
    const likely = fitting([undefined, ...(values[name] ?? COMMON_VALUES)]);
    return [name, fc.constantFrom(...likely, ...likely, ...likely, ...fitting([...UNKNOWN_IDS, undefined]), undefined)];
  });
  return fc.record(Object.fromEntries(fields), { noNullPrototype: true });
}

/** Overwrites all that can be reached from a value. */
function scribbleOn(value) {
  if (typeof value !== "object" || value === null) return;
  for (const key of Object.keys(value)) {
    scribbleOn(value[key]);
    value[key] = "scribble";
  }
}

function playCalls(app, calls) {
  return calls.map(([tool, given]) => {
    const before = app.saveState();
    let args;
    let value;
    let outcome;
    try {
      args = tool.input?.parse(structuredClone(given));
      value = tool.run(app, args);
      outcome = { result: toJson(value) };
    } catch (error) {
      outcome = { error };
    }
    const after = app.saveState();
    scribbleOn([value, args, app.saveState()]);
    return { tool, label: `${tool.name} ${JSON.stringify(given)}`, before, after, later: app.saveState(), ...outcome };
  });
}

const without = (fields, state) => JSON.stringify(state, (key, value) => (fields.includes(key) ? undefined : value));

test("the suite has every stateful app, or a class that it extends", () => {
  const stateful = Object.values(apps).filter((App) => App.prototype instanceof apps.StatefulApp);
  const isCovered = (App) => FILLED_APPS.some((filled) => filled.App === App || App.prototype instanceof filled.App);
  expect(stateful.filter((App) => !isCovered(App))).toEqual([]);
});

describe.each(FILLED_APPS)("$App.name", ({ App, state, values }) => {
  const create = () => new App().loadState(state);
  const call = fc.oneof(
    ...new App()[listTools]().map((tool) => fc.tuple(fc.constant(tool), argumentsOf(tool, values))),
  );
  const sequences = fc.sample(fc.array(call, { minLength: 30, maxLength: 30 }), { seed: 1, numRuns: 20 });
  const steps = sequences.flatMap((calls) => playCalls(create(), calls));

  test("every state that calls lead to is loaded and saved unchanged", () => {
    expect(steps.some(({ before, after }) => without([], before) !== without([], after))).toBe(true);
    for (const { after, label } of steps) expect(new App().loadState(after).saveState(), label).toEqual(after);
  });

  test("reads change nothing", () => {
    const reads = steps.filter(({ tool, error }) => tool.operation === "read" && !error);
    expect(reads.length).toBeGreaterThan(20);
    for (const { tool, before, after, label } of reads) {
      const touched = TOUCHED_BY_READS[tool.name] ?? [];
      expect(without(touched, after), label).toBe(without(touched, before));
    }
  });

  test("a failed call changes nothing, and fails on purpose", () => {
    const failures = steps.filter(({ error }) => error);
    expect(failures.length).toBeGreaterThan(20);
    for (const { before, after, label, error } of failures) {
      expect(after, label).toEqual(before);
      expect(error, label).not.toBeInstanceOf(TypeError);
    }
  });

  test("results, arguments and saved states share nothing with the state", () => {
    for (const { after, later, label } of steps) expect(later, label).toEqual(after);
  });

  test("two apps share nothing with each other, or with the state that they loaded", () => {
    const [given, empty] = [structuredClone(state), new App().saveState()];
    scribbleOn([new App().loadState(given).state, new App().state]);
    expect([given, new App().saveState()]).toEqual([state, empty]);
  });

  test("the same calls give the same results and states", () => {
    const again = playCalls(create(), sequences[0]);
    expect(again).toEqual(steps.slice(0, again.length));
  });

  test("an app that has lent its state gives the same results", () => {
    const lender = () => {
      const app = create();
      expect(app.state).toEqual(app.saveState());
      return app;
    };
    const again = sequences.slice(0, 6).flatMap((calls) => playCalls(lender(), calls));
    expect(again).toEqual(steps.slice(0, again.length));
  });

  test("a state of the wrong shape is refused by the name of its field", () => {
    const [field] = Object.keys(new App().saveState());
    expect(() => new App().loadState({ [field]: true })).toThrow(`wrong at ${field}`);
  });
});
