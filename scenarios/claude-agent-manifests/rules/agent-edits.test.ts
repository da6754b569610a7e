import { claudeCode } from "are-sim/files";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findingsOn } from "../test-support/agent-findings.ts";
import { applyEdits } from "./apply-edits.ts";

const HEAD = "description: Counts kiln shelves\n";
const file = (lines) => `---\nname: a\n${lines}\n---\nLS, MultiEdit and allowed-tools stay here.\n`;
const editsFor = (text) => findingsOn({ "a.md": text }).flatMap(({ edits = [] }) => edits);
const fixed = (text) => applyEdits(text, editsFor(text));

test.each([
  ["allowed-tools:  Read # few", "tools:  Read # few"],
  ["disallowed_tools: [Bash]", "disallowedTools: [Bash]"],
  ["max_turns: 3", "maxTurns: 3"],
  ["permission-mode: plan", "permissionMode: plan"],
  ["tools: LS, Read, MultiEdit, Grep, TodoRead, NotebookRead", "tools: Read, Grep"],
  ['tools: ["LS", "Read", "MultiEdit"] # LS, too', 'tools: ["Read"] # LS, too'],
  ['tools: "LS Read"', 'tools: "Read"'],
  ["tools:\n  - LS\n  - Read\ncolor: red", "tools:\n  - Read\ncolor: red"],
  ["tools: Read, LSP, LS", "tools: Read, LSP"],
])("%j becomes %j, with either line end", (before, after) => {
  for (const end of ["\n", "\r\n"]) {
    expect(fixed(file(HEAD + before).replaceAll("\n", end))).toBe(file(HEAD + after).replaceAll("\n", end));
  }
});

test("a description that runs on becomes a block, and the keys after it stay keys", () => {
  const before = 'description: Counts. Examples:\n\n<example>\nuser: "How many?"\n</example>\ntools: Read';
  const after = 'description: |-\n  Counts. Examples:\n\n  <example>\n  user: "How many?"\n  </example>\ntools: Read';
  expect(fixed(file(before))).toBe(file(after));
  expect(findingsOn({ "a.md": file(after).replace("Counts.", "Counts kiln shelves.") })).toEqual([]);
});

test.each([
  `${HEAD}tools: LS`,
  `${HEAD}tools: Read\nallowed-tools: Read, Bash`,
  `${HEAD}allowed-tools: Read\nallowedTools: Grep`,
  `${HEAD}allowed-tools: hammer`,
  `${HEAD}permission_mode: acceptEdits`,
  `${HEAD}tools: Read\nMemory: user`,
  `${HEAD}<example>\nNote: a label or a key\n</example>`,
])("%j has no one right fix", (lines) => expect(editsFor(file(lines))).toEqual([]));

test("fixes never grant more than the file declares, break no agent, and leave the prompt alone", () => {
  const names = fc.shuffledSubarray(["Read", "Bash", "Write", "LS", "MultiEdit", "Bash(ls LS x)", "read"]);
  const list = fc
    .tuple(names, fc.nat(3))
    .map(
      ([tools, style]) =>
        [
          ` ${tools.join(", ")}`,
          ` ${tools.join(" ")}`,
          ` ${JSON.stringify(tools)}`,
          tools.map((tool) => `\n  - ${tool}`).join(""),
        ][style],
    );
  const key = fc.constantFrom("tools", "tools", "Tools", "allowed-tools", "disallowedTools", "disallowed-tools");
  const line = fc.oneof(
    { weight: 4, arbitrary: fc.tuple(key, list).map((pair) => pair.join(":")) },
    fc.constantFrom("Memory: user", "permission_mode: acceptEdits", "max_turns: 2", "<example>", "user: go"),
  );
  const head = fc.constantFrom(HEAD, `${HEAD}and more\n`, HEAD.replace("d", "D"));
  let changed = 0;
  const property = fc.property(head, fc.array(line, { maxLength: 4 }), fc.boolean(), (first, lines, isCrlf) => {
    const text = file(first + lines.join("\n")).replaceAll("\n", isCrlf ? "\r\n" : "\n");
    const result = fixed(text);
    if (result === text) return;
    changed++;
    const [before, after] = [text, result].map((source) => claudeCode.readAgent(source));
    const holds = ({ effectiveTools: { all, except, only } }, tool) =>
      all ? !except.includes(tool) : only.includes(tool);
    expect([...claudeCode.BUILT_IN_TOOLS].filter((tool) => holds(after, tool) && !holds(before, tool))).toEqual([]);
    expect(after.problem).toBeUndefined();
    expect(after.frontmatter.fields.permissionMode).toBeUndefined();
    expect(result.slice(after.frontmatter.end)).toBe(text.slice(before.frontmatter.end));
  });
  fc.assert(property, { seed: 19, numRuns: 1500 });
  expect(changed).toBeGreaterThan(200);
});
