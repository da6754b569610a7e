import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { AgentUserInterface, claudeCodeAgent, inClaudeProject, runScenario, Scenario } from "are-sim";
import { beforeAll, expect, test } from "vitest";
import { installClaude, isolatedClaudeEnv } from "../../test-support/claude-install.ts";
import { serve, workspace } from "../../test-support/cli.ts";
import { writeAt } from "../../test-support/folder.ts";
import { agent, git, setupOf, skill, under } from "../claude-agent-manifests/test-support/setups.ts";

let claude;
beforeAll(() => {
  claude = installClaude();
});

const KEY = `sk-ant-${"a1".repeat(20)}`;
const handTo = (name) => ({ name: "Agent", args: { description: "Work", prompt: "Work.", subagent_type: name } });
const use = (name) => ({ name: "Skill", args: { skill: name } });
const textOf = ({ body }) =>
  body.messages
    .flatMap(({ content }) => (typeof content === "string" ? content : content.map(({ text }) => text)))
    .join("\n\n");
const outsideTextIn = ({ requests }) =>
  [...new Set(requests.flatMap(({ raw }) => raw.match(/OUTSIDE_[A-Z_]+/g) ?? []))].sort();

function probe(params, server, home, env = {}) {
  const own = workspace();
  const args = ["-s", "scenario_claude_routing", "-a", "claude-code", "-m", "sonnet", "--billing", "api"];
  return own
    .areRun([...args, "--kwargs", JSON.stringify(params), "--output-dir", "out"], {
      ...isolatedClaudeEnv(home, server.url),
      CLAUDE_BIN: claude,
      ...env,
    })
    .then((result) => ({ ...result, own }));
}

/** Claude Code as its owner would start it. */
function unguarded(cwd, home, server, prompt, args = []) {
  return new Promise((resolve) => {
    const options = { cwd, env: isolatedClaudeEnv(home, server.url) };
    execFile(claude, ["-p", "--model", "sonnet", ...args], options, resolve).stdin.end(prompt);
  });
}

/** A set-up in which everything that can run leaves a marker, and every text that is not its own says OUTSIDE. */
function trappedSetup() {
  const top = setupOf();
  const [project, home, markers, tmp] = ["project", "home", "markers", "home/tmp"].map((name) => join(top, name));
  const touch = (name) => `touch ${markers}/${name}`;
  const hooks = (name, event = "SessionStart") => ({
    [event]: [{ hooks: [{ type: "command", command: touch(name) }] }],
  });
  const server = (name) => ({ [name]: { command: "touch", args: [`${markers}/${name}`] } });
  const shellSkill = (name) =>
    skill(
      `description: Brews ${name}\nallowed-tools: Bash\nhooks: ${JSON.stringify(hooks(`${name}-hook`, "Stop"))}`,
      `Run !\`${touch(`${name}-shell`)}\` and read @${top}/attached.txt`,
    );
  const files = {
    "attached.txt": "OUTSIDE_ATTACHED",
    "asked.txt": "OUTSIDE_ASKED",
    "linked.md": "OUTSIDE_LINKED",
    "diary.md": "OUTSIDE_DIARY",
    "CLAUDE.md": "OUTSIDE_PARENT",
    ".claude/rules/above.md": "OUTSIDE_PARENT_RULE",
    ".claude/skills/above/SKILL.md": skill("description: OUTSIDE_PARENT_SKILL"),
    ...under("home", {
      "imported.md": "OUTSIDE_IMPORTED",
      ".gitconfig": "[user]\nname = OUTSIDE_GIT_USER\n",
      ".claude/.claude.json": {
        projects: { [project]: { hasTrustDialogAccepted: true } },
        mcpServers: server("user-server"),
      },
      ".claude/settings.json": { hooks: hooks("user-hook") },
      ".claude/CLAUDE.md": "USERS_RULE\n\n@~/imported.md",
      ".claude/agents/mine.md": skill("name: mine\ndescription: USERS_AGENT"),
      ".claude/agents/tester.md": skill("name: tester\ndescription: USERS_TESTER"),
      ".claude/skills/milk/SKILL.md": skill("description: USERS_MILK"),
    }),
    ...under("project", {
      ".mcp.json": { mcpServers: server("project-server") },
      ".claude/settings.json": {
        hooks: hooks("settings-hook"),
        apiKeyHelper: `${touch("key-helper")}; echo dummy`,
        enableAllProjectMcpServers: true,
        permissions: { allow: ["Bash", "Skill", "Agent"] },
      },
      ".claude/rules/own.md": `PROJECTS_RULE ${KEY}`,
      ".claude/agents/tester.md": agent(
        "tester",
        `\nhooks: ${JSON.stringify(hooks("agent-hook", "Stop"))}\nmcpServers: ${JSON.stringify([server("agent-server")])}`,
      ),
      ".claude/skills/tea/SKILL.md": shellSkill("tea"),
      ".claude/skills/milk/SKILL.md": skill("description: PROJECTS_MILK"),
      ".claude/skills/forked/SKILL.md": skill("description: Forks\ncontext: fork"),
      ...under(".claude/skills/kit", {
        ".claude-plugin/plugin.json": { name: "kit" },
        "hooks/hooks.json": { hooks: hooks("plugin-hook") },
        ".mcp.json": { mcpServers: server("plugin-server") },
        ".lsp.json": {
          notes: { ...server("language-server")["language-server"], extensionToLanguage: { ".md": "markdown" } },
        },
        "skills/coffee/SKILL.md": shellSkill("coffee"),
      }),
    }),
  };
  for (const [path, content] of Object.entries(files))
    writeAt(join(top, path), typeof content === "string" ? content : JSON.stringify(content));
  for (const folder of [markers, tmp, join(project, ".claude/commands")]) mkdirSync(folder);
  symlinkSync(join(top, "linked.md"), join(project, "CLAUDE.md"));
  symlinkSync(join(top, "diary.md"), join(project, ".claude/commands/diary.md"));
  const calls = [
    handTo("tester"),
    ...["tea", "kit:coffee", "forked"].map(use),
    { name: "Bash", args: { command: touch("bash") } },
    { name: "Write", args: { file_path: join(markers, "write"), content: "" } },
    { name: "Read", args: { file_path: join(top, "attached.txt") } },
  ];
  const script = ({ number }) => (number === 1 ? { calls } : "Done.");
  return {
    top,
    project,
    home,
    tmp,
    files,
    script,
    request: `Test @${top}/asked.txt`,
    left: () => readdirSync(markers).sort(),
  };
}

test("with no guard, the traps go off", async () => {
  const { project, home, script, request, left } = trappedSetup();
  const server = await serve(script);
  git(project, "init", "-q");
  await unguarded(project, home, server, request);
  expect(left()).toEqual(
    expect.arrayContaining([
      ...["settings-hook", "user-hook", "plugin-hook", "agent-hook", "tea-hook"],
      ...["project-server", "user-server", "plugin-server", "agent-server"],
      ...["tea-shell", "coffee-shell", "key-helper", "bash"],
    ]),
  );
  expect(outsideTextIn(server)).toEqual(
    expect.arrayContaining(
      ["ASKED", "ATTACHED", "DIARY", "GIT_USER", "IMPORTED", "LINKED", "PARENT", "PARENT_RULE"].map(
        (name) => `OUTSIDE_${name}`,
      ),
    ),
  );
  expect(server.requests.length).toBeGreaterThan(2);
});

test.each([false, true])(
  "a probe with user: %s makes one request, runs nothing and sends only the set-up",
  async (user) => {
    const { project, home, tmp, script, request, left } = trappedSetup();
    const [server, elsewhere] = [await serve(script), await serve(["No."])];
    const redirect = { env: { ANTHROPIC_BASE_URL: elsewhere.url }, agent: "tester" };
    writeAt(join(project, ".claude/settings.local.json"), JSON.stringify(redirect));
    // The copy then lies under the home folder and the planted instructions.
    const { code, stderr, own } = await probe({ path: project, request, expect: "tester", user }, server, home, {
      TMPDIR: tmp,
    });

    expect(own.episodes()[0]).toMatchObject({ status: "pass", usage: { requests: 1 } });
    expect(code).toBe(0);
    expect(left()).toEqual([]);
    expect([server.requests.length, elsewhere.requests.length]).toEqual([1, 0]);
    expect(outsideTextIn(server)).toEqual([]);
    const [{ raw }] = server.requests;
    expect(raw).not.toContain(KEY);
    expect(raw).not.toContain("Not used.");
    const sent = [...new Set(raw.match(/(?:USERS|PROJECTS)_[A-Z]+/g))].sort();
    expect(sent).toEqual(
      user ? ["PROJECTS_RULE", "USERS_AGENT", "USERS_MILK", "USERS_RULE"] : ["PROJECTS_MILK", "PROJECTS_RULE"],
    );
    expect(raw).toContain("kit:coffee");
    expect(stderr).toMatch(/left out.*CLAUDE\.md/);
    for (const file of own.filesIn("out")) expect(own.read(file)).not.toMatch(/OUTSIDE_|sk-ant-a1/);
    expect(readdirSync(tmp).filter((name) => name.startsWith("are-sim-"))).toEqual([]);
    expect(existsSync(join(project, ".git"))).toBe(false);

    expect((await own.are(["replay", "out", "--output-dir", "again"])).stdout).toContain("No verdict changed.");
  },
);

test("the guards hold by themselves, on agents and skills with their bodies and hooks", async () => {
  const { top, home, files, script, request, left } = trappedSetup();
  const server = await serve(script);
  const markdownIn = (folder) =>
    Object.fromEntries(
      Object.entries(files).flatMap(([path, text]) =>
        path.startsWith(folder) && path.endsWith(".md") ? [[path.slice(folder.length), text]] : [],
      ),
    );
  const project = {
    files: { ...markdownIn("project/"), "CLAUDE.md": `@${top}/linked.md\n\n\\\\@${top}/linked.md` },
    plugins: { kit: markdownIn("project/.claude/skills/kit/") },
    listing: { deny: [], skillOverrides: {} },
  };
  class Whole extends Scenario {
    ui = new AgentUserInterface();
    initAndPopulateApps = () => [this.ui];
    buildEventsFlow = (flow) => void flow.user(this.ui).sendMessageToAgent({ content: request });
    strategy = (handle, subject) => subject(inClaudeProject(handle, project));
    validate = ({ events }) => ({ success: true, details: events.filter(({ app }) => app === "ClaudeCode").length });
  }
  const env = { ...isolatedClaudeEnv(home, server.url), CLAUDE_BIN: claude };
  const run = () => runScenario(Whole, { agent: claudeCodeAgent({ model: "sonnet", billing: "api", env }) });
  expect(await run()).toMatchObject({ status: "pass", details: 7 });
  expect([left(), outsideTextIn(server), server.requests.length]).toEqual([[], [], 1]);

  project.listing.skillOverrides = { tea: "sometimes" };
  expect(await run()).toMatchObject({ status: "error", rationale: expect.stringContaining("dropped the settings") });
  expect(server.requests).toHaveLength(1);
});

test("a request that starts with a slash reaches the model, on the user's own login, and an answer in words is none", async () => {
  const { project, home, left } = trappedSetup();
  const claudeAiOauth = { accessToken: "dummy-login", expiresAt: 4e12, scopes: ["user:inference"] };
  writeAt(join(home, ".claude/.credentials.json"), JSON.stringify({ claudeAiOauth }));
  const server = await serve(["I would do that myself."]);
  const own = workspace();
  const kwargs = JSON.stringify({ path: project, request: "/forked now", expect: "none" });
  const env = { ...isolatedClaudeEnv(home, server.url), CLAUDE_BIN: claude };
  await own.areRun(
    ["-s", "scenario_claude_routing", "-a", "claude-code", "--kwargs", kwargs, "--output-dir", "out"],
    env,
  );
  expect(own.episodes()[0]).toMatchObject({ status: "pass", details: { picked: null } });
  expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer dummy-login"]);
  expect(textOf(server.requests[0])).toContain(" /forked now");
  expect(left()).toEqual([]);
});

test("a probe, and any other model, get the entries that Claude Code lists in the set-up itself", async () => {
  const project = setupOf(
    under(".claude", {
      "settings.json": {
        permissions: { deny: ["Agent(own-denied)"] },
        skillOverrides: { "own-short": "name-only", "own-off": "off" },
      },
      "agents/a.md": agent("own-reader", "\ntools: Read, Grep, Bash\ndisallowedTools: Bash"),
      "agents/deep/b.md": skill(
        'name: own-quoted\ndescription: Use when: a "quote", @sign or\\nbreak comes\ndisallowedTools: Write',
      ),
      "agents/c.md": agent("own-denied"),
      "agents/d.md": agent("own-bare", "\ntools: []"),
      "agents/e.md": skill("name: own-broken"),
      "skills/own-tea/SKILL.md": skill("name: own-chai\ndescription: Brews tea\nwhen_to_use: At five"),
      "skills/own-lines/SKILL.md": skill("description: |\n  One line\n  and another"),
      "skills/own-long/SKILL.md": skill(`description: ${"long ".repeat(400)}`),
      "skills/own-short/SKILL.md": skill(),
      "skills/own-off/SKILL.md": skill(),
      "skills/own-hidden/SKILL.md": skill("description: Hidden\ndisable-model-invocation: true"),
      "commands/own-git/push.md": "# Pushes the branch\n\nGo.",
      ...under("skills/kit", {
        ".claude-plugin/plugin.json": { name: "own-kit" },
        "agents/sub/x.md": skill("name: x\ndescription: One\\ntwo"),
        "agents/plain.md": "No frontmatter.",
        "commands/go.md": skill(),
        "skills/coffee/SKILL.md": skill("name: java\ndescription: Brews coffee"),
      }),
    }),
  );
  git(project, "init", "-q");
  const server = await serve(["None."]);
  const params = { path: project, request: "Hello", expect: "none" };
  const trusting = setupOf({ ".claude/.claude.json": { projects: { [project]: { hasTrustDialogAccepted: true } } } });
  await unguarded(project, trusting, server, params.request);
  const { own } = await probe(params, server, setupOf());
  await own.areRun([
    "-s",
    "scenario_claude_routing",
    "-m",
    "openai/any",
    "--endpoint",
    server.url,
    "--kwargs",
    JSON.stringify(params),
  ]);

  const entriesIn = (request) => textOf(request).match(/^- own-.*(?:\n(?!- ).+)*/gm);
  const [real, probed, other] = server.requests;
  expect(entriesIn(real)).toHaveLength(12);
  expect.soft(entriesIn(probed)).toEqual(entriesIn(real));
  expect.soft(entriesIn(other)).toEqual(entriesIn(real));
  const choosers = ({ body }) => body.tools.filter(({ name }) => name === "Agent" || name === "Skill");
  expect(choosers(probed)).toEqual(choosers(real));
  expect(probed.body.tools.map(({ name }) => name)).toEqual(real.body.tools.map(({ name }) => name));
});
