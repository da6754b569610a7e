import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { EXAMPLE_FLEET } from "../../../test-support/cli.ts";
import { folderOf } from "../../../test-support/folder.ts";
import { audit, filesNamed, manifest } from "../test-support/fleets.ts";
import { DROPPED, filesOf, GRANTS, grantFile, LOADED, PLUGIN_FILES } from "../test-support/forms.ts";

test("every form that Claude Code loads is read, under its name", async () => {
  const { json } = await audit(filesOf(LOADED));
  const names = json.manifests.filter(({ loads }) => loads).map(({ name }) => name);
  expect(names.sort()).toEqual(Object.keys(LOADED).sort());
});

test("every form that it drops is a finding, and none is taken for a document", async () => {
  const files = { ...filesOf(DROPPED), "upper.MD": manifest("upper"), "text.txt": manifest("text") };
  const { json, findings } = await audit(files);
  expect(json.manifests.filter(({ loads }) => loads)).toEqual([]);
  const reported = findings.filter(({ rule }) => rule === "will-not-load").map(({ path }) => path);
  expect(reported.sort()).toEqual(Object.keys(files).sort());
});

test.each([
  ["utf-16", "utf-16", 1, "saved as UTF-16"],
  ["spill", "spill", 4, "unindented lines"],
  ["blank-line-first", null, 3, "first line is not exactly ---"],
  ["dashes-in-quotes", "dashes-in-quotes", 3, "ends the frontmatter early"],
  ["no-name", null, 1, "no name"],
])("%s is reported with its line and cause", async (form, name, line, cause) => {
  const { json, findings } = await audit(filesOf({ [form]: DROPPED[form] }));
  expect(json.manifests[0].name).toBe(name);
  expect(findings[0]).toMatchObject({ rule: "will-not-load", line, message: expect.stringContaining(cause) });
});

test.each(GRANTS)("%j gives %j", async (lines, only) => {
  const { json } = await audit({ "a.md": grantFile("a", lines) });
  expect(json.manifests[0].effectiveTools).toEqual({ all: false, only });
});

test("declared tools are kept as written, apart from the effective ones", async () => {
  const { json } = await audit({
    "a.md": manifest("a", { tools: "Agent(b, c), mcp__db__read, mcp__web__get", disallowedTools: "mcp__db" }),
    "b.md": manifest("b", { tools: undefined, disallowedTools: "Write" }),
  });
  expect(json.manifests.map(({ tools, effectiveTools }) => [tools, effectiveTools])).toEqual([
    [["Agent(b, c)", "mcp__db__read", "mcp__web__get"], { all: false, only: ["Agent", "mcp__web__get"] }],
    [null, { all: true, except: ["Write"] }],
  ]);
});

test("documents are listed and not counted", async () => {
  const documents = {
    "README.md": `# Agents\n\n\`\`\`yaml\n${manifest("sample")}\`\`\`\n`,
    "empty.md": "",
    "howto.md": `Write one like this:\n\n\`\`\`\n${manifest("sample")}\`\`\`\n`,
    "post.md": "---\ntitle: Notes\ndescription: What we learned\n---\nText\n",
    "ruled.md": "---\nJust a page between two rules.\n\n---\n",
  };
  const { json, metrics } = await audit({ ...documents, ...filesNamed(["a"]), "LICENSE.txt": "MIT" });
  expect(json.documents).toEqual(Object.keys(documents));
  expect(metrics).toMatchObject({ manifests: 1, documents: 5 });
});

test("in a plugin every Markdown file loads, and a broken one with every tool", async () => {
  const folders = [{ path: join(folderOf(PLUGIN_FILES), "agents"), scope: "plugin", name: "kit" }];
  const { json } = await audit({}, { params: { folders } });
  expect(json.manifests.map(({ agentType, loads }) => loads && agentType)).toEqual([
    "kit:README",
    "kit:upper",
    "kit:broken",
    "kit:deep:second",
    "kit:first",
  ]);
  expect(json.manifests[2].findings.map(({ rule }) => rule)).toEqual(["missing-description", "inherited-tools"]);
});

test("a BOM, CRLF or trailing spaces change nothing", async () => {
  const names = ["deploy.md", "query-tuner.md", "security-auditor.md", "dependency-scout.md", "helper.md"];
  const saved = (change) =>
    audit(Object.fromEntries(names.map((name) => [name, change(readFileSync(join(EXAMPLE_FLEET, name), "utf8"))])));
  const clean = await saved((text) => text);
  expect((await saved((text) => `\ufeff${text.replaceAll("\n", "\r\n")}`)).json).toEqual(clean.json);
  expect((await saved((text) => text.replaceAll("\n", "  \n"))).json).toEqual(clean.json);
});

test("an alias bomb and endless nesting end as findings", async () => {
  const bomb = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1}\n${`  - *k${n}\n`.repeat(9)}`).join("");
  const { json } = await audit({
    "bomb.md": grantFile("bomb", `k0: &k0 x\n${bomb}`),
    "deep.md": grantFile("deep", `k0: ${"[".repeat(50_000)}`),
  });
  expect(json.manifests.map(({ name, loads }) => [name, loads])).toEqual([
    ["bomb", false],
    ["deep", false],
  ]);
});
