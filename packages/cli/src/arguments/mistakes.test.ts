import { expect, test } from "vitest";
import { workspace } from "../../../../test-support/cli.ts";
import { suiteText } from "../../../../test-support/suites.ts";

const AUDIT = ["-s", "scenario_claude_agent_manifests"];

test.each([
  [["run", "my_task"], "'my_task' belongs to no flag; a scenario goes after -s"],
  [["worker", "redis://:hunter2@queue.example"], "'redis://queue.example' belongs to no flag; see --help"],
  [["inspect"], "unknown command 'inspect'; --help lists them"],
  [["run", "-s", "my_task"], "/scenarios, in a package or built in"],
  [["run", "-s", "scenario_rebook_cab", "-m", "sonnet"], "-a claude-code for a name such as sonnet"],
  [["run", ...AUDIT, "--kwargs", "{failOn: high}"], `such as '{"threshold": 0.9}'`],
  [["compare", "runs"], "it has no run.json; name one run"],
  [["replay", "runs/gone"], "it does not exist; name one run"],
])("are %j is told what to do", async (args, advice) => {
  const { code, stderr } = await workspace({ "runs/a/run.json": "{}" }).are(args);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^error: .*\n$/)]);
  expect(stderr).toContain(advice);
});

test("a suite whose path names the wrong folder is warned of", async () => {
  const folder = workspace({ "suite.yaml": suiteText({ path: "." }), "agent/CLAUDE.md": "Be kind.\n" });
  expect(await folder.are(["suite", "validate", "suite.yaml"])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/suite\.yaml:2: path: .* has no CLAUDE\.md/),
  });
});
