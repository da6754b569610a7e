import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { skill } from "../../../../scenarios/claude-agent-manifests/test-support/setups.ts";
import { repository } from "../../../../test-support/audited.ts";

const A = ".claude/agents/a.md";
const SKILL = ".claude/skills/tea/SKILL.md";
const SETTINGS = ".claude/settings.json";
const broken = (lines) => skill(`name: a\ndescription: Reads logs and\nfinds outages\n${lines}`);
const hooks = [{ matcher: "bash", hooks: [{ type: "command", command: "approve" }] }];

test.each([
  [A, broken("allowed-tools: Read")],
  [A, skill("name: a\nDescription: Reads logs\nallowed-tools: Read")],
  [A, broken("color: red")],
  [A, broken("tools: Read, Bash\ndisallowed_tools: Bash")],
  [A, broken("tools: Read\npermissionMode: acceptEdits")],
  [A, broken("tools: Read\nmemory: user")],
  [SKILL, skill("description: Brews tea\nallowedTools: Bash")],
  [SKILL, `\n${skill("description: Brews tea\nallowed-tools: Bash")}`],
  [SKILL, skill("description: Brews tea\nand more\nallowed-tools: Bash")],
  [SETTINGS, JSON.stringify({ hooks: { PermissionRequest: hooks } })],
])("--fix leaves %s alone if it is %j, whose fix would widen", async (path, text) => {
  const { audit, at } = repository({ [path]: text });
  expect((await audit("--fix")).stderr).toContain("Fixed 0 findings");
  expect(readFileSync(at(path), "utf8")).toBe(text);
});

test("--fix makes an agent load with the tools that it lists", async () => {
  const { json } = repository({ [A]: broken("tools: Read") });
  expect((await json("--fix")).manifests).toMatchObject([{ loads: true, effectiveTools: { only: ["Read"] } }]);
});
