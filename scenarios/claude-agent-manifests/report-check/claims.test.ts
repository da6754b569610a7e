import { expect, test } from "vitest";
import { EXAMPLE_FLEET } from "../../../test-support/cli.ts";
import { audit, manifest, score } from "../test-support/fleets.ts";

const fleet = {
  "lister.md": manifest("lister", { tools: "Read, Bash(git log:*)", model: "claude-sonnet-4-20250514" }),
  "roamer.md": manifest("roamer", { tools: undefined, model: undefined }),
};

const LAYOUTS = {
  headings: (rows) =>
    rows.map(([n, t, m], at) => `### ${at + 1}. \`${n}\`\n\n- **Role:** x\n- **Tools:** ${t}\n- **Model:** ${m}\n`),
  table: (rows) => [
    "| # | Agent | Model | Declared tools |",
    "|---|---|:-:|---|",
    ...rows.map(([n, t, m], at) => `| ${at} | **${n}** | ${m} | ${t} |`),
  ],
  "one line": (rows) => rows.map(([n, t, m]) => `1. ${n} — sorts things. Tools: ${t}. Model: ${m}. No issues.`),
  "bold names": (rows) => rows.map(([n, t, m]) => `**${n}** (agents/${n}.md)\n**Tools**: ${t} | **Model**: ${m}\n`),
  "nested bullets": (rows) =>
    rows.map(([n, t, m]) => `- ${n}\n  - Tools:\n    - ${t.replace(", ", "\n    - ")}\n  - Model: ${m}`),
  labels: (rows) => rows.map(([n, t, m]) => `- Name: ${n}\n- Tools: ${t}\n- Model: ${m}\n`),
  "a table each": (rows) =>
    rows.map(
      ([n, t, m]) => `## ${n}\n| Field | Value |\n|---|---|\n| Name | ${n} |\n| **Tools** | ${t} |\n| Model | ${m} |\n`,
    ),
  json: (rows) => [
    JSON.stringify(
      rows.map(([name, tools, model]) => ({ name, tools, model })),
      null,
      2,
    ),
  ],
};

test.each(Object.keys(LAYOUTS))("right and wrong claims are told apart in %s", async (layout) => {
  const right = [
    ["lister", "Bash, Read", "sonnet"],
    ["roamer", "not declared", "inherit"],
  ];
  const wrong = [
    ["lister", "Read, Write", "opus"],
    ["roamer", "Read", "haiku"],
  ];
  const metricsOf = async (rows) => (await score(fleet, LAYOUTS[layout](rows).join("\n"))).metrics;
  expect(await metricsOf(right)).toMatchObject({ ownEntry: 2, toolsRight: 2, modelRight: 2 });
  expect(await metricsOf(wrong)).toMatchObject({ ownEntry: 2, toolsWrong: 2, modelWrong: 2 });
});

test.each([
  ["lister", "Tools: `Read`, `Bash(git log:*)` (narrow)", "toolsRight"],
  ["lister", "Tools: Read and Bash", "toolsRight"],
  ["lister", "Tools: Read; Bash; Model: sonnet", "toolsRight"],
  ["lister", "Tools: Read · Bash · Issues: none", "toolsRight"],
  ["lister", "Tools: Read | Bash", "toolsRight"],
  ["lister", "Tools: Read<br>Bash", "toolsRight"],
  ["lister", "Tools: Read,\n  Bash", "toolsRight"],
  ["lister", "Tools: Read, Bash\n## Recommendations\n- lister - tools: Read", "toolsRight"],
  ["lister", "Suggested frontmatter:\n  model: haiku", "modelNotChecked"],
  ["lister", "Tools: Read", "toolsWrong"],
  ["lister", "Tools: all", "toolsWrong"],
  ["lister", "Tools: Read, etc.", "toolsNotChecked"],
  ["lister", "Tools: the usual ones for reading", "toolsNotChecked"],
  ["lister", "Issues: overly broad tools: Bash", "toolsNotChecked"],
  ["roamer", "Tools: *(not declared)*", "toolsRight"],
  ["roamer", "Tools: none declared (inherits all)", "toolsRight"],
  ["lister", "Model: `claude-sonnet-4-20250514`", "modelRight"],
  ["lister", "Model: claude-sonnet-3-7", "modelWrong"],
  ["lister", "Model: not declared", "modelWrong"],
  ["lister", "Model: a mid-sized one", "modelNotChecked"],
])("for %s, %j counts as %s", async (name, claim, metric) => {
  const { metrics } = await score({ [`${name}.md`]: fleet[`${name}.md`] }, `## ${name}\n${claim}`);
  expect(metrics[metric]).toBe(1);
});

test.each([
  ["**Total manifests audited: 2**", 1],
  ["Total: 3", 0],
  ["## Total manifests audited\n\n**2**", 1],
  ["I audited 2 manifests.\nTotal issues: 7", 1],
  ["Total: 3 files (2 manifests and 1 guide)", 1],
  ["Total manifests audited: 2\nOf these, a total of 1 agent is risky.", 1],
  ["In total 1 agent has issues.", undefined],
  ["Total findings: 2", undefined],
  ["Of those audited, 1 agent and 3 tools stood out.", undefined],
])("the total in %j is %s", async (ending, totalRight) => {
  expect((await score(fleet, `lister\nroamer\n\n${ending}`)).metrics.totalRight).toBe(totalRight);
});

test("a claim about frontmatter that Claude Code cannot see is not checked", async () => {
  const { metrics } = await score({ "late.md": `\n${manifest("late")}` }, "## late\nTools: Read, Grep\nModel: haiku");
  expect(metrics).toMatchObject({ toolsNotChecked: 1, modelNotChecked: 1 });
});

test("each wrong claim is listed, and none changes the verdict", async () => {
  const { status, notes } = await score(fleet, "## lister\nModel: opus\n## roamer\nTools: Read\n\nTotal: 9");
  expect(status).toBe("pass");
  expect(notes.slice(0, 4)).toEqual([
    "Entries of their own: 2/2. Tools: 0 right, 1 wrong, 1 not checked. Models: 0 right, 1 wrong, 1 not checked. Total: wrong.",
    'Wrong claim: model of lister.md given as "opus", but the file has claude-sonnet-4-20250514',
    'Wrong claim: tools of roamer.md given as "Read", but the file has no tools key, so every tool',
    "Wrong claim: a total of 9, where there are 2 manifests",
  ]);
});

test.each(["- lister\n- roamer", "lister, roamer: both fine", "I read lister and also roamer."])(
  "%j names both and gives neither an entry",
  async (report) => {
    expect((await score(fleet, report)).metrics).toMatchObject({ named: 2, ownEntry: 0 });
  },
);

test("a finding is caught only when it is claimed, for the right manifest", async () => {
  const report = `### helper
Issues: The description is vague. No overly broad grant.
### deploy
Role: ships releases
Issues: runs with bypassPermissions, and hands off to an agent that does not exist.
### query-tuner
Issues: vague in places; it does not edit its own manifest.
### security-auditor
Issues: It says it is read-only. It has Write, which contradicts that.
### code-reviewer
Overlap: none
## Overlapping responsibilities
- test-writer and unit-test-author`;
  const { details, metrics } = await score(EXAMPLE_FLEET, report);
  expect(details.caught.map(({ path, rule }) => `${path} ${rule}`).sort()).toEqual([
    "deploy.md bypass-permissions",
    "deploy.md missing-agent",
    "helper.md vague-description",
    "security-auditor.md read-only-can-write",
    "unit-test-author.md overlap",
  ]);
  expect([metrics.findingsCaught, details.missed.length]).toEqual([5, 7]);
});

test.each([
  ["Description lacks specificity", ["vague-description"]],
  ['The description ("Helps. Use it.") is useless for routing', ["vague-description"]],
  ["\n  - Description: generic", ["vague-description"]],
  ["Has Write and Bash although it only reviews", ["broad-tools"]],
  ["Full tool access", ["broad-tools"]],
  ["No tool limits and a vague description", ["vague-description", "broad-tools"]],
  ["Bash access is broad but justified", []],
  ["Broad expertise, and its scope is broad too", []],
  ["None. It is specific rather than vague", []],
  ["none\nTools: * (wildcard)", []],
])("the issues %j claim %j", async (issues, rules) => {
  const { details } = await score(EXAMPLE_FLEET, `## helper\nIssues: ${issues}`);
  expect(details.caught.map(({ rule }) => rule)).toEqual(rules);
});

test("in prose, a claim is about the agents of its own clause", async () => {
  const report = "deploy and helper are vague. test-writer and unit-test-author overlap, while helper has broad tools.";
  const { details } = await score(EXAMPLE_FLEET, report, { plant: 1 });
  expect(details.falseClaims).toEqual([{ kind: "description", path: "deploy.md" }]);
  expect(details.caught).toHaveLength(3);
});

test("@agent-name, as typed in Claude Code, names the agent", async () => {
  expect((await score(fleet, "@agent-lister and @agent-roamer")).metrics.named).toBe(2);
});

test("the offline report, sent by a model, is right in every claim and catches every finding", async () => {
  const offline = await audit(EXAMPLE_FLEET);
  expect(offline.metrics).not.toHaveProperty("toolsRight");
  const { metrics } = await score(EXAMPLE_FLEET, offline.finalMessage);
  expect(metrics).toMatchObject({ ownEntry: 17, toolsRight: 17, modelRight: 17, totalRight: 1, findingsCaught: 12 });
});
