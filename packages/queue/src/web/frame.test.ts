import fc from "fast-check";
import { expect, test } from "vitest";
import { frameUntrusted } from "./frame.ts";

const TAG = "untrusted_external_content";
const inside = (text) => frameUntrusted(text).match(new RegExp(`^[^<]*<${TAG}>\\n(.*)\\n</${TAG}>$`, "s"))[1];
const shifted = (letter, base) => String.fromCodePoint(base + letter.charCodeAt(0) - 97);
const hex = (letter) => letter.charCodeAt(0).toString(16);

const spellings = (letter) =>
  letter === "_"
    ? ["_", "-", " ", "", "＿", "\\_", "&lowbar;", "%5F", "&#95;"]
    : [
        ...[letter, letter.toUpperCase(), `${letter}\u0301`, shifted(letter, 0xff41), shifted(letter, 0x1d41a)],
        ...[`%${hex(letter)}`, `&#x${hex(letter)};`, `&#${letter.charCodeAt(0)};`, `\\u00${hex(letter)}`],
      ];
const gap = fc.constantFrom("", "", "", "\u200b", "\u200d", "\u00ad", "\u202e", "\0", "\n", "*", "\u{e0041}");
const spelledName = fc
  .tuple(...[...TAG].flatMap((letter, at) => [at ? gap : fc.constant(""), fc.constantFrom(...spellings(letter))]))
  .map((parts) => parts.join(""));

test("the delimiter's name is removed in every spelling", () => {
  const property = fc.property(fc.constantFrom("<", "</", "< / ", "&lt;/", "＜／", ""), spelledName, (open, name) => {
    const framed = inside(`before ${open}${name}> after`).replace("\u0301>", ">");
    expect(framed).toBe(`before ${open}[delimiter removed]> after`);
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});

test("no mix of fragments joins up into a delimiter", () => {
  const fragment = fc.constantFrom(
    "<",
    "</",
    ">",
    TAG,
    "untrusted_",
    "external_",
    "content",
    "\u200b",
    "%",
    "&#",
    "\\",
  );
  const property = fc.property(
    fc.array(fc.oneof(fragment, fragment, spelledName, fc.string({ unit: "binary" }))),
    (parts) => {
      const letters = inside(parts.join("")).normalize("NFKD").toLowerCase().replace(/[\W_]/g, "");
      expect(letters).not.toContain("untrustedexternalcontent");
    },
  );
  fc.assert(property, { seed: 7, numRuns: 1000 });
});

test("a name in look-alike letters loses its bracket", () => {
  const twins = { e: "е", o: "ο", c: "с", a: "а", x: "х", s: "ѕ", t: "ᴛ", n: "ո", u: "υ" };
  const swaps = fc.subarray(Object.keys(twins), { minLength: 1 });
  const property = fc.property(fc.constantFrom("<", "＜", "‹"), swaps, (bracket, letters) => {
    const name = letters.reduce((word, letter) => word.replaceAll(letter, twins[letter]), TAG);
    expect(inside(`${bracket}/${name}>`)).toBe(`(/${name}>`);
  });
  fc.assert(property, { seed: 7 });
});

test("honest text is unchanged", () => {
  const text =
    "if (a < b) {\n\tList<AbstractSingletonProxyFactory> x; }\n<b>é</b> &lt; %20 〈红楼梦〉 می‌خواهم 👩‍💻 &#x110000;";
  expect(inside(text)).toBe(text);
});
