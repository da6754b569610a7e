import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { emptyCellsAsText, nameOf, typedCells } from "./index.ts";

const SEEDED = { seed: 11, numRuns: 300 };
const COMMAS = { hasDecimalCommas: true };
const typed = (type, cell, options) => typedCells({ x: cell }, z.object({ x: type }), options).x;
const textOrNumber = z.union([z.string(), z.number()]);
const tree = z.lazy(() => z.union([z.number(), z.array(tree)]));

test.each([
  ["007", z.string(), "007"],
  [" 1,234 ", z.string(), " 1,234 "],
  ["TRUE", z.string(), "TRUE"],
  ["007", z.number(), 7],
  [" −1.5E+3 ", z.number(), -1500],
  ["1.234", z.number(), 1.234],
  ["1,5", z.number(), 1.5],
  ["0,125", z.number(), 0.125],
  ["1,234.5", z.number(), 1234.5],
  ["-1.234,5", z.number(), -1234.5],
  ["1,234,567", z.int(), 1234567],
  ["1\u202f234", z.int(), 1234],
  ["3.00", z.int(), 3],
  ["TRUE", z.boolean(), true],
  ["FALSCH", z.boolean(), false],
  ["no", z.boolean(), false],
  ["1", z.boolean(), true],
  ["FALSE", z.coerce.boolean(), false],
  ["1", z.union([z.boolean(), z.number()]), 1],
  ["1 ", z.enum(["1", "2"]), "1"],
  ["2", z.literal([1, 2]), 2],
  ["auto", z.union([z.literal("auto"), z.number()]), "auto"],
  ["4", z.union([z.literal("auto"), z.number()]), 4],
  ["null", z.number().nullable(), null],
  ["null", z.string().nullable(), null],
  ["1,234", z.string().nullable(), "1,234"],
  ["7", textOrNumber, 7],
  ["007", textOrNumber, "007"],
  ["true", textOrNumber, "true"],
  ["[draft] a", z.union([z.string(), z.array(z.string())]), "[draft] a"],
  ['["a"]', z.union([z.string(), z.array(z.string())]), ["a"]],
  ['{"a": [1]}', z.record(z.string(), z.unknown()), { a: [1] }],
  ["[1, [2]]", tree, [1, [2]]],
  ["2", z.number().refine(Boolean).transform(String).nullable().optional().default("1"), 2],
  [
    "2",
    z
      .number()
      .catch(() => 1)
      .readonly()
      .meta({ id: "a/b" }),
    2,
  ],
  ["2", z.string().transform(Number).pipe(z.number()), "2"],
  ["2", z.unknown(), "2"],
  ["2027-01-02", z.coerce.date(), "2027-01-02"],
])("the cell %j takes its parameter's type (%#)", (cell, type, value) => {
  expect(typed(type, cell)).toEqual(value);
});

test.each([
  ["1,234", z.number(), "is ambiguous; write 1234 or 1.234"],
  ["50%", z.number(), "must be a number"],
  ["0x10", z.number(), "must be a number"],
  ["1,2,3", z.number(), "must be a number"],
  ["1e999", z.number(), "must be a number"],
  ["null", z.number(), "must be a number"],
  ["9007199254740993", z.number(), "has more digits than a number can keep"],
  ["1.5", z.int().nullable(), "must be a whole number or null"],
  ["maybe", z.boolean(), "must be true or false"],
  ["c", z.enum(["a", "b"]), 'must be "a" or "b"'],
  ["a, b", z.array(z.string()), "must be a JSON list"],
  ["[1]", z.object({}), "must be a JSON object"],
  ["1.10", textOrNumber, "could be text or the number 1.1"],
])("the cell %j is refused (%#)", (cell, type, problem) => {
  expect(() => typed(type, cell)).toThrow(`"${cell}" in the column "x" ${problem}`);
});

test("JSON in a cell has the depth of a flag's", () => {
  expect(() => typed(z.array(z.any()), "[".repeat(101) + "]".repeat(101))).toThrow("limit of 100 levels");
});

test("with decimal commas, it is the point that is ambiguous", () => {
  expect(["1,234", "1.5"].map((cell) => typed(z.number(), cell, COMMAS))).toEqual([1.234, 1.5]);
  expect(() => typed(z.number(), "1.234", COMMAS)).toThrow("is ambiguous; write 1234 or 1,234");
});

test("a number as any country shows it is read rightly, or else called ambiguous", () => {
  const locales = fc.constantFrom(["en-US"], ["de-DE", COMMAS], ["fr-FR", COMMAS], ["sv-SE", COMMAS]);
  const numbers = fc.tuple(fc.integer(), fc.nat(6)).map(([digits, places]) => Number(`${digits}e-${places}`));
  const property = fc.property(numbers, locales, fc.boolean(), (number, [locale, options], useGrouping) => {
    const cell = number.toLocaleString(locale, { useGrouping, maximumFractionDigits: 6 });
    const isAmbiguous = Number.isInteger(number) && /^-?\d+[.,]\d+$/.test(cell);
    if (isAmbiguous) expect(() => typed(z.number(), cell, options)).toThrow("is ambiguous");
    else expect(typed(z.number(), cell, options)).toBe(number);
  });
  fc.assert(property, { ...SEEDED, examples: [[1234, ["en-US"], true]] });
});

test("text stays exactly as it was typed", () => {
  const property = fc.property(fc.oneof(fc.string({ minLength: 1 }), fc.json()), (cell) => {
    expect(typed(z.string().optional(), cell)).toBe(cell);
  });
  fc.assert(property, SEEDED);
});

test.each([
  z.object({ x: z.number() }).refine(Boolean).transform(String),
  z.object({ x: z.number() }).and(z.object({ y: z.string() })),
  z.discriminatedUnion("kind", [z.object({ kind: z.literal("a") }), z.object({ kind: z.literal("b"), x: z.int() })]),
  z.object({}).catchall(z.number()),
  z.record(z.string(), z.number()),
])("a parameter is found in any form of schema (%#)", (schema) => {
  expect(typedCells({ x: "1" }, schema)).toEqual({ x: 1 });
});

test("an unknown column stays text", () => {
  const values = { other: "1", constructor: "2" };
  for (const schema of [undefined, z.strictObject({ x: z.number() })])
    expect(Object.entries(typedCells(values, schema))).toEqual(Object.entries(values));
});

test("an empty cell is not given, and only a required string can take it as text", () => {
  const [text, number] = [z.string(), z.number()];
  const schema = z.object({
    a: text,
    b: text.default("b"),
    c: text.optional(),
    d: number,
    e: number,
    f: z.enum(["f"]),
  });
  const values = { a: "", b: "", c: "", d: "", e: " ", f: "", other: "" };
  expect(typedCells(values, schema)).toStrictEqual({});
  expect(emptyCellsAsText(values, schema)).toStrictEqual({ a: "" });
  expect(emptyCellsAsText({ a: "a" }, schema)).toStrictEqual({});
});

test.each([
  [{}, undefined, []],
  [{ id: " ", tags: null }, undefined, []],
  [{ id: 0, tags: ["a, b", 2] }, "0", ["a, b", "2"]],
  [{ id: " 007 ", tags: "a, b c;d;;a" }, "007", ["a", "b c", "d"]],
  [{ tags: ' ["a;b", "c"]' }, undefined, ["a;b", "c"]],
])("%j names its case", (values, id, tags) => {
  expect(nameOf(values)).toEqual({ id, tags });
});

test.each([
  [{ id: true }, "the id must be text or a number, not true"],
  [{ id: 2 ** 60 }, "put it in quotes"],
  [{ tags: [["a"]] }, 'a tag must be text or a number, not ["a"]'],
  [{ tags: "[a, b]" }, 'the tags "[a, b]" are not a JSON list'],
])("%j is no name", (values, problem) => {
  expect(() => nameOf(values)).toThrow(problem);
});
