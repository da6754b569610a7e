import { join } from "node:path";
import { expect, test } from "vitest";
import { EXAMPLE_FLEET } from "../../../test-support/cli.ts";
import { folderOf } from "../../../test-support/folder.ts";
import { nodesOf, parseMarkdown } from "../../../test-support/text.ts";
import { audit, filesNamed, manifest, numbered } from "../test-support/fleets.ts";

const fileWith = (content) => join(folderOf({ "file.json": content }), "file.json");

test("the offline report leads with the findings, says that no model ran, and ends with the total", async () => {
  const { finalMessage, status } = await audit(EXAMPLE_FLEET);
  expect(status).toBe("pass");
  expect(finalMessage).toMatch(
    /1\. \[high\].*No model ran, so none was graded.*-a default -m anthropic\/claude-sonnet-4-6.*-a claude-code.*## Manifests.*`USAGE.md`\n\nTotal manifests audited: 17$/s,
  );
  expect(finalMessage).toMatch(
    "- Declared tools: Read, Write, Edit, Grep, Glob, RunTests\n- Effective tools: Read, Write, Edit, Grep, Glob\n",
  );
});

test("repeats are grouped, so 200 agents get a short list", async () => {
  const files = Object.fromEntries(numbered(200).map((name) => [`${name}.md`, manifest(name, { tools: undefined })]));
  const { finalMessage, artifacts } = await audit(files);
  const [top] = finalMessage.split("No model ran");
  expect(top).toMatch(/Inherits every tool \(200 files\)\n.* and 197 more/);
  expect(top.split("\n").length).toBeLessThan(12);
  expect(artifacts["findings.md"].match(/unit-\d+\.md/g)).toHaveLength(200);
});

test("a manifest's words stay text in Markdown", async () => {
  const markup = "<img src=x> ![a](b) [c](d) **e** a|b `<i> www.x.test me@x.test &lt;";
  const text = JSON.stringify(`${markup} https://x.test\n# Heading\x1b[31m`);
  const fields = { description: text, model: text, tools: JSON.stringify(markup) };
  const { finalMessage, artifacts, status } = await audit({ "[x]<b>`.md": manifest(JSON.stringify(markup), fields) });
  expect(status).toBe("pass");
  for (const markdown of [finalMessage, artifacts["findings.md"]]) {
    const nodes = nodesOf(parseMarkdown(markdown));
    expect(
      nodes.filter(({ type }) => !/^(root|heading|paragraph|list|listItem|text|inlineCode|code)$/.test(type)),
    ).toEqual([]);
    expect(nodes.filter(({ depth }) => depth === 1)).toHaveLength(1);
    expect(nodes.map(({ value }) => value)).toContain("![a](b)");
    expect(markdown).not.toContain("\x1b");
  }
});

test("a manifest's words are neither a link nor a placeholder in SARIF", async () => {
  const { artifacts } = await audit({ "a.md": manifest("a", { model: '"[a](1){0}"' }) });
  expect(JSON.parse(artifacts["audit.sarif"]).runs[0].results[0].message.text).toContain("\\[a\\](1){{0}}");
});

test("audit.json holds each manifest and its findings", async () => {
  const { json } = await audit({
    "team/a.md": manifest("alpha", { tools: undefined, model: undefined }),
    "README.md": "# Hi",
  });
  expect(json).toMatchObject({
    version: 1,
    manifests: [
      {
        path: "team/a.md",
        name: "alpha",
        tools: null,
        model: null,
        loads: true,
        findings: [{ rule: "inherited-tools", severity: "low", line: 1 }],
      },
    ],
    documents: ["README.md"],
  });
});

test("SARIF paths start at the repository's root, and fingerprints survive a moved line", async () => {
  const sarifOf = async (fields) => {
    const root = folderOf({ ".git/HEAD": "", ".claude/agents/a b#.md": manifest("a", fields) });
    return JSON.parse((await audit(join(root, ".claude/agents"))).artifacts["audit.sarif"]).runs[0];
  };
  const { tool, results } = await sarifOf({ permissionMode: "bypassPermissions" });
  expect(results).toMatchObject([
    {
      level: "error",
      locations: [
        { physicalLocation: { artifactLocation: { uri: ".claude/agents/a%20b%23.md" }, region: { startLine: 6 } } },
      ],
    },
  ]);
  expect(tool.driver.rules[results[0].ruleIndex].id).toBe("bypass-permissions");
  const moved = await sarifOf({ color: "red", permissionMode: "bypassPermissions" });
  expect(moved.results[0].partialFingerprints).toEqual(results[0].partialFingerprints);
});

test.each([
  [undefined, "pass"],
  ["high", "pass"],
  ["medium", "fail"],
  ["low", "fail"],
])("with failOn %s, a medium finding is a %s", async (failOn, status) => {
  expect((await audit({ "a.md": manifest("a", { model: "gpt-4o" }) }, { params: { failOn } })).status).toBe(status);
});

test("with a run's dismissed.json committed, only a new finding fails", async () => {
  const before = { "a.md": manifest("a", { tools: "Read, Zap" }) };
  const dismissed = fileWith(`\ufeff${(await audit(before)).artifacts["dismissed.json"].replaceAll("\n", "\r\n")}`);
  const params = { failOn: "low", dismissed };

  const same = await audit(before, { params });
  expect([same.status, same.metrics.findingsDismissed, same.findings[0].dismissed]).toEqual(["pass", 1, true]);
  expect(JSON.parse(same.artifacts["audit.sarif"]).runs[0].results).toEqual([]);

  const worse = await audit({ "a.md": manifest("a", { tools: "Read, Zap, Zip" }) }, { params });
  expect(worse.status).toBe("fail");
  expect(worse.rationale).toMatch(/1 open finding of severity low or worse \(failOn\): unknown-tool at a.md:4$/);

  expect((await audit(filesNamed(["a"]), { params })).notes).toContain(
    "Dismissed, but no longer found: unknown-tool at a.md",
  );
});

test("a dismissal with no subject covers its rule in that file, and keeps its reason", async () => {
  const stored = { version: 1, dismissed: [{ rule: "unknown-tool", path: "a.md", reason: "ours" }] };
  const params = { dismissed: fileWith(JSON.stringify(stored)) };
  const { metrics, artifacts } = await audit({ "a.md": manifest("a", { tools: "Read, Zap, Zip" }) }, { params });
  expect(metrics).toMatchObject({ findings: 0, findingsDismissed: 2 });
  expect(JSON.parse(artifacts["dismissed.json"])).toEqual(stored);
});

test.each([
  ["{", /cannot read .*: it is not JSON/],
  [Buffer.from('"é"', "latin1"), /save it as UTF-8/],
  ['{"version": 2, "dismissed": []}', /wrong at version/],
  ['{"version": 1, "dismissed": [{"rule": "overlaps", "path": "a.md"}]}', /wrong at dismissed\[0\].rule/],
  ['{"version": 1, "dismissed": [{"rule": "overlap", "path": "a.md", "subjet": "b.md"}]}', /subjet/],
])("a dismissed file of %s is refused", async (content, message) => {
  await expect(audit(filesNamed(["a"]), { params: { dismissed: fileWith(content) } })).rejects.toThrow(message);
});

test("an earlier run, as a file or a folder, sorts findings into fixed, new and still open", async () => {
  const earlier = await audit({ "a.md": manifest("a", { tools: "Read, Zap", model: "gpt-4o" }) });
  const runFolder = folderOf({
    "kept/audit.json": earlier.artifacts["audit.json"],
    "results.json": JSON.stringify({ version: 1, episodes: [{ artifacts: { "audit.json": "kept/audit.json" } }] }),
  });
  const now = { "a.md": manifest("a", { tools: "Read, Zap", permissionMode: "bypassPermissions" }) };
  for (const compareWith of [runFolder, join(runFolder, "kept/audit.json")]) {
    const { json, notes } = await audit(now, { params: { compareWith } });
    expect(json.comparison).toMatchObject({
      fixed: [{ rule: "unknown-model" }],
      new: [{ rule: "widened" }, { rule: "bypass-permissions" }],
      stillOpen: [{ rule: "unknown-tool" }],
    });
    expect(notes).toContain("Since the earlier run: 1 fixed, 2 new, 1 still open.");
  }
});
