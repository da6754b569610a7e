import { execFileSync } from "node:child_process";
import { truncateSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { workspace } from "../../../test-support/cli.ts";
import { anySavedForm } from "../../../test-support/saved-forms.ts";
import { expandHome, jsonLinesIn, parseJson, readJson, readText } from "./index.ts";
import { parseYaml } from "./parse-yaml.ts";

const SEEDED = { seed: 11, numRuns: 60 };
const lines = fc.array(fc.string({ unit: fc.constantFrom(..."aé€😀\ufffd\u0a0a \t") })).map((all) => all.join("\n"));

test("text is the same however it was saved", () => {
  const { at, write } = workspace();
  const property = fc.property(lines, anySavedForm, (text, save) => {
    write("a", save(text));
    expect(readText(at("a"), 1e6)).toBe(text);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ["Latin-1", Buffer.from("café", "latin1")],
  ["UTF-16 with no mark", Buffer.from("cafe", "utf16le")],
  ["UTF-16 cut short", Buffer.from("\ufeffcafe", "utf16le").subarray(0, -1)],
  ["half a surrogate pair", Buffer.from("\ufeffa\ud83d", "utf16le")],
])("%s is refused", (_, bytes) => {
  expect(() => readText(workspace({ a: bytes }).at("a"), 100)).toThrow(/cannot read .*a: .*save it as UTF-8/);
});

test("only a regular file within the limit is read", () => {
  const { at, path } = workspace({ full: "1".repeat(1024), over: "1".repeat(1025) });
  execFileSync("mkfifo", [at("pipe")]);
  expect(readText(at("full"), 1024)).toHaveLength(1024);
  expect(() => readJson(at("over"), 1024)).toThrow(`${at("over")}: it is over the limit of 1 KiB; check`);
  expect(() => readJson(at("pipe"), 1024)).toThrow("it is a pipe");
  expect(() => readJson(path, 1024)).toThrow("it is a folder");
  expect(() => readJson("/dev/null", 1024)).toThrow("it is a device");
  expect(() => readJson(at("gone"), 1024)).toThrow(expect.objectContaining({ code: "ENOENT" }));
});

test("the depth of JSON is that of its value, whatever its strings hold", () => {
  const text = fc.string({ unit: fc.constantFrom(...'[]{}"\\') });
  const property = fc.property(text, fc.integer({ min: 1, max: 9 }), (noise, depth) => {
    const value = Array.from({ length: depth }).reduce(
      (inner, _, at) => (at % 2 ? [noise, inner] : { [noise]: inner }),
      noise,
    );
    expect(parseJson(JSON.stringify(value), depth)).toEqual(value);
    expect(() => parseJson(JSON.stringify(value), depth - 1)).toThrow(`limit of ${depth - 1} levels`);
  });
  fc.assert(property, SEEDED);
});

test("JSON Lines are the same however they were saved, and wherever a block ends", () => {
  const { at, write } = workspace();
  const values = fc.array(fc.tuple(lines, fc.constantFrom(0, 65_520, 140_000)), { maxLength: 4 });
  const property = fc.property(values, anySavedForm, fc.constantFrom("", "\n", "\n\n"), (given, save, end) => {
    const all = given.map(([text, padding]) => ({ text: text + "x".repeat(padding) }));
    write("a", save(all.map((value) => JSON.stringify(value)).join("\n") + end));
    expect([...jsonLinesIn(at("a"))]).toEqual(all);
  });
  fc.assert(property, { ...SEEDED, numRuns: 30 });
});

test("JSON Lines may end in a bare CR", () => {
  expect([...jsonLinesIn(workspace({ a: "1\r2\r" }).at("a"))]).toEqual([1, 2]);
});

test.each([
  ["no JSON", Buffer.from("{"), "not JSON"],
  ["no UTF-8", Buffer.from([0x22, 0xe9, 0x22]), "not UTF-8"],
  ["a NUL", Buffer.from("\0"), "holds a NUL"],
])("a line with %s is named, however many come before it", (_, damage, reason) => {
  const sound = Buffer.from('\ufeff"a sound line"\r\n\n'.repeat(4000));
  const { at } = workspace({ a: Buffer.concat([sound, damage, Buffer.from("\n1\n")]) });
  expect(() => [...jsonLinesIn(at("a"), { mayBeTorn: true })]).toThrow(new RegExp(`line 8001, is damaged.*${reason}`));
});

test("only the last line may be torn, and only in a file that is appended to", () => {
  const { at } = workspace({ torn: Buffer.from('{"a":1}\n{"a":"é').subarray(0, -1), damaged: '{"a":\n{"a":1}\n' });
  expect([...jsonLinesIn(at("torn"), { mayBeTorn: true })]).toEqual([{ a: 1 }]);
  expect(() => [...jsonLinesIn(at("torn"))]).toThrow("line 2, is damaged");
  expect(() => [...jsonLinesIn(at("damaged"), { mayBeTorn: true })]).toThrow("line 1, is damaged");
  truncateSync(at("torn"), 2048);
  expect(() => [...jsonLinesIn(at("torn"), { maxBytes: 1024 })]).toThrow("limit of 1 KiB");
});

test("YAML with aliases reads as the library reads it", () => {
  const property = fc.property(fc.jsonValue({ maxDepth: 3 }), (shared) => {
    const text = `${stringify({ base: { shared }, list: [shared, [shared]] })}one: &m {k: 1}\ntwo: {<<: *m, j: *m}\n`;
    expect(parseYaml(text, { merge: true })).toEqual({ value: parse(text, { merge: true }), errors: [] });
  });
  fc.assert(property, SEEDED);
});

test.each([
  ["brackets", (depth) => `${"[".repeat(depth)}x${"]".repeat(depth)}`],
  ["dashes", (depth) => `${"- ".repeat(depth)}x`],
  ["indents", (depth) => `${Array.from({ length: depth }, (_, at) => `${" ".repeat(at)}a:`).join("\n")} x`],
  [
    "aliases",
    (depth) => Array.from({ length: depth }, (_, at) => `- &a${at} ${at ? `[*a${at - 1}]` : "x"}`).join("\n"),
  ],
])("YAML may be nested 100 deep by %s, and no deeper", (_, nested) => {
  expect(parseYaml(nested(100)).errors).toEqual([]);
  expect(() => parseYaml(nested(101))).toThrow("limit of 100 levels");
});

test("aliases that multiply are refused, and other mistakes are listed with their place", () => {
  const laughs = Array.from({ length: 12 }, (_, at) => `- &a${at} [${Array(9).fill(at ? `*a${at - 1}` : "ha")}]`);
  expect(() => parseYaml(laughs.join("\n"))).toThrow("aliases expand to over the limit of 16 MiB");
  expect(parseYaml("a: &a [*a]\nb: *c\nb: 1\n").errors).toMatchObject([
    { code: "BAD_ALIAS", offset: 7 },
    { code: "BAD_ALIAS", offset: 14 },
    { code: "DUPLICATE_KEY", offset: 17 },
  ]);
  expect(parseYaml("a: 1\n---\nb: 2\n").errors).toMatchObject([{ code: "MULTIPLE_DOCS" }]);
});

test("only a leading ~ that stands alone is the home folder", () => {
  expect(["~", "~/a", "~a", "a/~"].map((path) => expandHome(path, "/$&"))).toEqual(["/$&", "/$&/a", "~a", "a/~"]);
});
