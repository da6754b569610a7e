import { execFile } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { installClaude, isolatedClaudeEnv } from "../../../test-support/claude-install.ts";
import { ENTRIES, HOME, MARKETPLACE, PLUGINS, PROJECT } from "../test-support/setup-forms.ts";
import { agent, git, load, setupOf, skill, under } from "../test-support/setups.ts";

const SESSION = ["-p", "--output-format", "stream-json", "--verbose"];
let claude;
beforeAll(() => {
  claude = installClaude();
});
afterEach(() => vi.unstubAllEnvs());

/** What Claude Code says at its start, and its first request, which is refused. */
async function launch(cwd, { home = setupOf(), args = [], prompt = "Hello", command = [...SESSION, ...args] } = {}) {
  let request = "";
  const server = createServer(async (incoming, response) => {
    const body = await textOf(incoming);
    if (incoming.url.includes("/messages")) request ||= body;
    response.writeHead(400).end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { CLAUDE_CONFIG_DIR: _, ...env } = isolatedClaudeEnv(home, `http://127.0.0.1:${server.address().port}`);
  git(cwd, "init", "-q");
  const stdout = await new Promise((resolve) => {
    execFile(claude, command, { cwd, env }, (__, output) => resolve(output)).stdin.end(prompt);
  });
  server.close();
  const init = stdout
    .trim()
    .split("\n")
    .flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : []))
    .find(({ subtype }) => subtype === "init");
  const { messages = [] } = JSON.parse(request || "{}");
  const text = messages
    .flatMap(({ content }) => (typeof content === "string" ? content : content.map((part) => part.text)))
    .join("\n");
  const linesAfter = (heading) => (text.split(heading)[1] ?? "").trim().split("\n\n")[0].match(/^- .*/gm) ?? [];
  const bytesByName = (lines) =>
    Object.fromEntries(lines.map((line) => [/^- (.+?)(?: \(|: |$)/.exec(line)[1], Buffer.byteLength(line) + 2]));
  return {
    init,
    text,
    skills: bytesByName(linesAfter("for use with the Skill tool:")),
    agents: bytesByName(linesAfter("Available agent types for the Agent tool:")),
    files: Array.from(text.matchAll(/^Contents of (\S+)/gm), ([, path]) =>
      path.replace(`${cwd}/`, "").replace(home, "~"),
    ).sort(),
  };
}

const without = (all, builtIn) => Object.fromEntries(Object.entries(all).filter(([name]) => !(name in builtIn)));

/** Holds names, visibility and bytes to the real program's. */
async function expectSame(real, { items, manifests, agents }) {
  const empty = await launch(setupOf());
  const own = (key) => real.init[key].filter((name) => !empty.init[key].includes(name)).sort();
  const skills = items.filter((item) => item.skill && item.loads && !item.onDemand && !item.shadowedBy);
  const bytes = (some, key) =>
    Object.fromEntries(some.flatMap((item) => (item.contextBytes ? [[item[key], item.contextBytes]] : [])));
  expect.soft(agents).toEqual(own("agents"));
  expect
    .soft(skills.flatMap(({ name, skill }) => (skill.isUserInvocable && name !== "set-off" ? name : [])).sort())
    .toEqual(own("slash_commands"));
  expect.soft(bytes(skills, "name")).toEqual(without(real.skills, empty.skills));
  expect.soft(bytes(manifests, "agentType")).toEqual(without(real.agents, empty.agents));
  expect
    .soft(items.flatMap(({ kind, path, contextBytes }) => (kind === "instructions" && contextBytes ? path : [])).sort())
    .toEqual(real.files);
}

test("a project and a home folder load as predicted", async () => {
  const cwd = join(setupOf({ "outside.md": "Outside", ...under("project", PROJECT) }), "project");
  const home = setupOf(HOME);
  vi.stubEnv("HOME", home);
  vi.stubEnv("CLAUDE_CONFIG_DIR", "");
  const predicted = load(cwd, { user: true });
  const real = await launch(cwd, { home });
  await expectSame(real, predicted);
  const servers = predicted.items.flatMap(({ kind, loads, text }) =>
    kind === "mcp" && loads ? Object.keys(JSON.parse(text).mcpServers) : [],
  );
  expect(servers.sort()).toEqual(real.init.mcp_servers.map(({ name }) => name).sort());
});

test("a plugin among the skills of a trusted project loads as predicted", async () => {
  const kit = (name, files) =>
    under(`.claude/skills/${name}`, { ".claude-plugin/plugin.json": { name }, "agents/a.md": agent("a"), ...files });
  const cwd = setupOf({ ...kit("one", { "skills/s/SKILL.md": skill() }), ...kit("two", { "SKILL.md": skill() }) });
  const home = setupOf({ ".claude.json": { projects: { [cwd]: { hasTrustDialogAccepted: true } } } });
  await expectSame(await launch(cwd, { home }), load(cwd));
});

test("installed plugins load as predicted", async () => {
  const [home, shop] = [setupOf(), setupOf(MARKETPLACE)];
  for (const args of [
    ["marketplace", "add", shop],
    ["install", "rooted@shop"],
  ])
    await launch(setupOf(), { home, command: ["plugin", ...args] });
  vi.stubEnv("HOME", home);
  vi.stubEnv("CLAUDE_CONFIG_DIR", "");
  const predicted = load({}, { user: true });
  expect(predicted.agents).toEqual(["rooted:a"]);
  await expectSame(await launch(setupOf(), { home }), predicted);
});

test("a folder of plugins loads as predicted", async () => {
  const folder = setupOf(PLUGINS);
  const args = readdirSync(folder).flatMap((name) => ["--plugin-dir", join(folder, name)]);
  await expectSame(await launch(setupOf(), { args }), load(folder));
});

test("a marketplace's plugins load as predicted", async () => {
  const path = setupOf(MARKETPLACE);
  const settings = {
    extraKnownMarketplaces: { shop: { source: { source: "directory", path } } },
    enabledPlugins: Object.fromEntries([...ENTRIES, { name: "unknown" }].map(({ name }) => [`${name}@shop`, true])),
  };
  await expectSame(await launch(setupOf(), { args: ["--settings", JSON.stringify(settings)] }), load(path));
});

test.each([
  [{}, 20],
  [{ model: "claude-sonnet-4-5" }, 0],
  [{ skillListingBudgetFraction: 0.0025 }, 0],
  [{ env: { SLASH_COMMAND_TOOL_CHAR_BUDGET: "7000" } }, 0],
])("with the settings %j, the same descriptions are cut", async (settings, long) => {
  // Halving lengths fill the budget to its last character.
  const lengths = [...Array(long).fill(1100), 800, 512, 256, 128, 64, 32, 16, 8, 4, 2, 1];
  const skills = lengths.map((length, index) => [
    `.claude/skills/s${index + 10}/SKILL.md`,
    skill(`description: ${"x".repeat(length)}`),
  ]);
  const cwd = setupOf({ ".claude/settings.json": settings, ...Object.fromEntries(skills) });
  const predicted = load(cwd);
  expect(predicted.findings).toMatchObject([{ rule: "listing-budget" }]);
  const { skills: real } = await launch(cwd);
  for (const { name, contextBytes } of predicted.items.filter((item) => item.skill))
    expect([name, contextBytes]).toEqual([name, real[name]]);
});

test("AGENTS.md stands in for CLAUDE.md, and instructions add the bytes predicted", async () => {
  const cwd = setupOf({
    "AGENTS.md": "Tea ".repeat(500).trim(),
    ".claude/rules/a.md": skill("note: 1", "<!-- aside -->\n\nCafé"),
  });
  const predicted = load(cwd);
  const real = await launch(cwd);
  await expectSame(real, predicted);
  const sent = /<system-reminder>(?:(?!<system-reminder>)[\s\S])*?Contents of[\s\S]*?<\/system-reminder>/.exec(
    real.text,
  )[0];
  // The prediction counts paths from the root, so that it is the same wherever the set-up lies.
  const bytes = Buffer.byteLength(JSON.stringify(sent.replaceAll(`${cwd}/`, "")));
  expect(Math.abs(predicted.items.reduce((sum, { contextBytes }) => sum + contextBytes, 0) - bytes)).toBeLessThan(40);
});

test("a command in an example runs, and only allowed-tools approves one", async () => {
  const body = "```markdown\n---\ndescription: Sample\n---\nMade: !`touch made`\n```";
  const run = async (lines) => {
    const cwd = setupOf({ ".claude/skills/t/SKILL.md": skill(`description: Brews tea\n${lines}`, body) });
    expect(load(cwd).findings.map(({ rule }) => rule)).toContain("example-runs");
    await launch(cwd, { prompt: "/t" });
    return readdirSync(cwd).includes("made");
  };
  expect(await run("allowed-tools: Bash")).toBe(true);
  expect(await run("tools: Bash\nallowedTools: Bash")).toBe(false);
});
