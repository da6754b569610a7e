import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readAgent, readSkill } from "./index.ts";
import { parseFields } from "./yaml-fields.ts";

test("an agent's frontmatter ends at the first ---, so the keys after it are lost", () => {
  expect(readAgent("---\nname: a\ndescription: Old --- new\nmodel: haiku\n---\nGo.")).toMatchObject({
    description: "Old",
    model: null,
    problem: undefined,
    frontmatter: { cutAtLine: 3 },
  });
});

test("only a plugin's agent may lack a name", () => {
  const text = "---\ndescription: Counts\n---\n";
  expect(readAgent(text).problem.cause).toBe("it has no name");
  expect(readAgent(text, { isPlugin: true }).problem).toBeUndefined();
});

test.each([
  ["---\ndescription: Use when: brewing\n---\nBoil.", "Use when: brewing"],
  ["\ufeff---\r\ndescription: >-\r\n  Brews\r\n  tea\r\n---\r\nBoil.", "Brews tea"],
  ["---\ndescription: Brews\ntea: 'open\n---\nBoil.", null],
  ["\n---\ndescription: Brews\n---\nBoil.", null],
  ["", null],
])("the skill %j has the description %j", (text, description) => {
  expect(readSkill(text).description).toBe(description);
});

test("whatever strict YAML reads as a mapping is read the same", () => {
  const piece = fc.constantFrom(
    ...`a b true Null x1 " ' , . - [ ] { } & * ! | > % @ # : \\ 茶`.split(" "),
    " ",
    "\t",
    "\r",
    "\u00a0",
  );
  const value = fc.array(piece, { maxLength: 6 }).map((pieces) => `a${pieces.join("")}`);
  const line = fc
    .tuple(fc.constantFrom("name", "k-2", "true", "constructor"), fc.oneof(value, piece))
    .map((pair) => pair.join(": "));
  const property = fc.property(fc.array(line, { minLength: 1, maxLength: 3 }), (lines) => {
    const source = `${lines.join("\n")}\n`;
    let expected;
    try {
      expected = parse(source, { uniqueKeys: false, logLevel: "error" });
    } catch {
      fc.pre(false);
    }
    expect(Object.entries(parseFields(source).fields)).toEqual(Object.entries(expected));
  });
  fc.assert(property, { seed: 3, numRuns: 1500 });
});
