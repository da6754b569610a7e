import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { SetupError } from "@are-sim/core";
import * as z from "zod";
import type { Forms } from "./forms.ts";
import type { OraclePlan } from "./oracle-graph.ts";
import { isOtherNumber, plainForm } from "./plain-form.ts";
import type { Catalog } from "./writes.ts";

type Named = "equal" | "trimmed" | "set" | "path" | "paths" | "datetime" | "phone" | "attendees" | "model" | "ignore";

/** How one argument of the agent's call is compared with the oracle's. */
export type Checker = Named | { containsAny: readonly string[] } | { containsAll: readonly string[] };

/** Checkers by argument, under `App__tool` or an oracle event's id. */
export type Checkers = Readonly<Record<string, Readonly<Record<string, Checker>>>>;

export interface TestContext {
  userName: string;
  forms: Forms;
}

/** `undefined` when only a judge can tell. */
type Test = (given: unknown, wanted: unknown, context: TestContext) => boolean | undefined;

export const textOf = (value: unknown): string =>
  typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);
const listOf = (value: unknown): unknown[] => (value == null || value === "" ? [] : [value].flat());
const pathOf = (value: unknown): string => posix.join("/", textOf(value), ".");
const setOf = (value: unknown, form: (item: unknown) => string): Set<string> => new Set(listOf(value).map(form));
const isEmpty = (value: unknown): boolean => ["", "[]", "{}"].includes(textOf(value));

/** As text, which is much faster to compare than a set. */
const membersOf = (value: unknown, form: (item: unknown) => string): string =>
  JSON.stringify([...setOf(value, form)].sort());

function by(form: (value: unknown) => unknown): Test {
  return (given, wanted, { forms }) => isDeepStrictEqual(forms.of(form, given), forms.of(form, wanted));
}

const TESTS: Record<Named, Test> = {
  equal: by((value) => value ?? null),
  trimmed: by((value) => textOf(value).trim()),
  set: by((value) => membersOf(value, (item) => JSON.stringify(item))),
  path: by((value) => textOf(value) && pathOf(value)),
  paths: by((value) => membersOf(value, pathOf)),
  datetime: by((value) => textOf(value).replace(/(?<![\d.])0+(?=\d)/g, "")),
  phone: by((value) => textOf(value).replace(/\D/g, "")),
  attendees(given, wanted, { userName, forms }) {
    const others = (names: unknown): Set<string> => {
      const set = setOf(names, (name) => forms.of(plainForm, name));
      set.delete(forms.of(plainForm, userName));
      return set;
    };
    return others(wanted).size === 0 || isDeepStrictEqual(others(given), others(wanted));
  },
  model(given, wanted, { forms }) {
    if (forms.of(isEmpty, wanted)) return true;
    const [plainGiven, plainWanted] = [forms.of(plainForm, given), forms.of(plainForm, wanted)];
    if (plainGiven === plainWanted) return true;
    return isOtherNumber(plainGiven, plainWanted) ? false : undefined;
  },
  ignore: () => true,
};

export function check(checker: Checker, given: unknown, wanted: unknown, context: TestContext): boolean | undefined {
  if (typeof checker === "string") return TESTS[checker](given, wanted, context);
  const isPresent = (part: string): boolean => textOf(given).toLowerCase().includes(part.toLowerCase());
  return "containsAny" in checker ? checker.containsAny.some(isPresent) : checker.containsAll.every(isPresent);
}

const parts = z.array(z.string().min(1)).min(1);
const checkerSchema = z.union([
  z.enum(Object.keys(TESTS)),
  z.strictObject({ containsAny: parts }),
  z.strictObject({ containsAll: parts }),
]);

/** A misspelt name would otherwise change nothing, in silence. */
export function refuseBadCheckers(checkers: Checkers, { events }: OraclePlan, catalog: Catalog): void {
  for (const [key, byArgument] of Object.entries(checkers)) {
    const { app, tool } =
      events.find(({ id, type, app, tool }) => type === "AGENT" && [id, `${app}__${tool}`].includes(key)) ?? {};
    if (!app || !tool) throw new SetupError(`checkers: "${key}" is neither the tool nor the id of an oracle event`);
    const { shape } = (catalog.definition({ app, tool })?.input ?? {}) as { shape?: object };
    for (const [name, checker] of Object.entries(byArgument)) {
      if (shape && !(name in shape)) throw new SetupError(`checkers: ${key} has no argument "${name}"`);
      if (checkerSchema.safeParse(checker).success) continue;
      const choices = `${Object.keys(TESTS).join(", ")}, { containsAny } or { containsAll }`;
      throw new SetupError(`checkers: ${key}.${name} is ${JSON.stringify(checker)}; use ${choices}`);
    }
  }
}
