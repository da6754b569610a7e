import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { repository } from "../../../../test-support/audited.ts";

test("a guard's script is missing from an empty folder, unless that is a submodule", async () => {
  const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: "sh guards/check.sh" }] }] };
  const { json, at, change } = repository({ ".claude/settings.json": { hooks } });
  mkdirSync(at("guards"));
  expect(await json()).toMatchObject({ code: 1, items: [{ findings: [{ rule: "missing-script" }] }] });
  change({ ".gitmodules": '[submodule "guards"]\n\tpath = guards\n\turl = ../guards\n' });
  expect(await json()).toMatchObject({ code: 0, items: [{ findings: [] }] });
});
