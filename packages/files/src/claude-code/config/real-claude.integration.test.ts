// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how Claude Code writes variables
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { installClaude, isolatedClaudeEnv } from "../../../../../test-support/claude-install.ts";
import * as forms from "../../../../../test-support/config-forms.ts";
import { folderOf, writeAt } from "../../../../../test-support/folder.ts";
import { startModelServer } from "../../../../../test-support/model-server.ts";
import { HOOK_EVENTS } from "./hook-events.ts";
import { defaultModeOf, readSettings } from "./index.ts";
import { SETTING_SHAPES } from "./setting-shapes.ts";

const { runs } = forms;
const SETTINGS = ".claude/settings.json";
let claude;
beforeAll(() => {
  claude = installClaude();
});

async function modelThatCalls(calls = []) {
  const server = await startModelServer([calls.length > 0 ? { calls } : "Done.", "Done."]);
  onTestFinished(() => server.close());
  return server;
}

/** Runs Claude Code in a trusted folder with these files. `log` has the lines that hooks and servers wrote. */
async function launch(files, { calls, args = [], input = "Hello", home = {}, isTrusted = true } = {}) {
  const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const cwd = folderOf(Object.fromEntries(Object.entries(files).map(([path, value]) => [path, asText(value)])));
  const homeFolder = folderOf(home);
  const projects = { [cwd]: { hasTrustDialogAccepted: isTrusted } };
  writeAt(join(homeFolder, ".claude/.claude.json"), JSON.stringify({ projects }));
  const env = isolatedClaudeEnv(homeFolder, (await modelThatCalls(calls?.(cwd))).url);
  const stdout = await new Promise((resolve) => {
    const command = ["-p", "--output-format", "stream-json", "--verbose", ...args];
    execFile(claude, command, { cwd, env }, (_, output) => resolve(output)).stdin.end(input);
  });
  const events = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const results = events.flatMap(({ type, message }) => (type === "user" ? message.content : []));
  const logPath = join(cwd, "log");
  return {
    cwd,
    events,
    init: events.find(({ subtype }) => subtype === "init"),
    failed: (index) => Boolean(results.find(({ tool_use_id }) => tool_use_id === `toolu_1_${index}`).is_error),
    log: existsSync(logPath) ? [...new Set(readFileSync(logPath, "utf8").trim().split("\n"))].sort() : [],
  };
}

async function settingsFrom(settings) {
  const request = { type: "control_request", request_id: "1", request: { subtype: "get_settings" } };
  const options = { args: ["--input-format", "stream-json"], input: `${JSON.stringify(request)}\n` };
  const { events } = await launch({ [SETTINGS]: settings }, options);
  return events.find(({ type }) => type === "control_response").response.response;
}

describe("settings", () => {
  test.each([
    ...forms.DROPPING_SETTINGS.map((form) => [JSON.stringify({ language: "x", ...form }), false]),
    ...forms.SURVIVED_SETTINGS.map(([form]) => [JSON.stringify({ language: "x", ...form }), true]),
    ...forms.SETTINGS_TEXTS,
  ])("%s loads: %s", async (text, loads) => {
    expect((await settingsFrom(text)).effective.language).toBe(loads ? "x" : undefined);
  });

  test("a bad value in any setting that the reader checks is an error", async () => {
    const bad = Object.fromEntries(
      Object.entries(SETTING_SHAPES).map(([key, check]) => [key, check(7, []).length > 0 ? 7 : "x"]),
    );
    const { errors } = await settingsFrom(bad);
    const predicted = readSettings(JSON.stringify(bad)).problems.map(({ subject }) => subject);
    expect(errors.map(({ path }) => path).sort()).toEqual(predicted.sort());
  });

  test("it skips the same rules, and knows the same events", async () => {
    const { allow, deny } = forms.RULE_FORMS;
    const { effective } = await settingsFrom({
      permissions: { allow: [...allow.skipped, ...allow.kept], deny: [...deny.skipped, ...deny.kept] },
      hooks: Object.fromEntries([...HOOK_EVENTS, "Finish"].map((event) => [event, []])),
    });
    expect(effective.permissions).toEqual({ allow: allow.kept, deny: deny.kept });
    expect(Object.keys(effective.hooks).sort()).toEqual(HOOK_EVENTS.toSorted());
  });

  test.each(["acceptEdits", "plan", "dontAsk", "bypassPermissions", "auto", "manual"])(
    "an untrusted project's defaultMode %s",
    async (defaultMode) => {
      const values = { permissions: { defaultMode } };
      const { init } = await launch({ [SETTINGS]: values }, { isTrusted: false });
      expect(init.permissionMode).toBe(defaultModeOf(values, {}) ?? "default");
    },
  );

  test("misplaced keys do nothing", async () => {
    const settings = {
      deny: ["Bash"],
      disallowedTools: ["Bash"],
      defaultMode: "plan",
      permissionMode: "plan",
      mcpServers: { a: { command: "true" } },
    };
    const { init } = await launch({ [SETTINGS]: settings });
    expect(init).toMatchObject({ tools: expect.arrayContaining(["Bash"]), permissionMode: "default", mcp_servers: [] });
  });
});

describe("permission rules", () => {
  test.each([true, false])("a project's allow rule counts only with trust: %s", async (isTrusted) => {
    const calls = () => [{ name: "Bash", args: { command: "touch a" } }];
    const { failed } = await launch(
      { [SETTINGS]: { permissions: { allow: ["Bash(touch a)"] } } },
      { calls, isTrusted },
    );
    expect(failed(0)).toBe(!isTrusted);
  });

  test("deny rules refuse an agent and a skill by name, and do not see inside sh -c", async () => {
    const permissions = { allow: ["Skill", "Bash"], deny: ["Agent(no)", "Skill(no)", "Bash(touch *)"] };
    const files = { [SETTINGS]: { permissions } };
    for (const name of ["no", "yes"]) {
      files[`.claude/agents/${name}.md`] = agentFile(name, {});
      files[`.claude/skills/${name}/SKILL.md`] = agentFile(name, {});
    }
    const calls = () => [
      ...["no", "yes"].flatMap((name) => [
        { name: "Agent", args: { description: "d", prompt: "p", subagent_type: name, run_in_background: false } },
        { name: "Skill", args: { skill: name } },
      ]),
      { name: "Bash", args: { command: "sh -c 'touch a'" } },
    ];
    const { failed } = await launch(files, { calls });
    expect([0, 1, 2, 3, 4].map(failed)).toEqual([true, true, false, false, false]);
  });

  test("deny rules stop just the calls that they should, whatever is allowed", async () => {
    const reads = forms.DENIALS.filter(([, tool]) => tool === "Read").map(([, , path]) => path);
    const filled = (paths) => Object.fromEntries(paths.map((path) => [path.replace("~/", ""), "text"]));
    const permissions = { allow: ["Bash", "Read", "Edit", "Write"], deny: forms.DENIALS.map(([rule]) => rule) };
    const inputOf = (tool, target, cwd) =>
      tool === "Bash"
        ? { command: target }
        : { file_path: target.startsWith("~") ? target : join(cwd, target), ...(tool === "Write" && { content: "x" }) };
    const { failed } = await launch(
      { ...filled(reads), [SETTINGS]: { permissions } },
      {
        home: filled(reads),
        calls: (cwd) => forms.DENIALS.map(([, name, target]) => ({ name, args: inputOf(name, target, cwd) })),
      },
    );
    expect(forms.DENIALS.map((row, index) => row.with(3, failed(index)))).toEqual(forms.DENIALS);
  });

  test("one leading slash is the project's root, and two are the file system's", async () => {
    const outside = folderOf({ one: "text", two: "text" });
    const permissions = { allow: ["Read"], deny: [`Read(${outside}/one)`, `Read(/${outside}/two)`] };
    const calls = () => ["one", "two"].map((name) => ({ name: "Read", args: { file_path: join(outside, name) } }));
    const { failed } = await launch({ [SETTINGS]: { permissions } }, { calls });
    expect([failed(0), failed(1)]).toEqual([false, true]);
  });

  test("ask beats allow, the user's deny beats a local allow, and a bare deny removes the tool", async () => {
    const permissions = {
      allow: ["Bash(touch a)", "Bash(touch b)", "Bash(touch c)"],
      ask: ["Bash(* a)"],
      deny: ["WebFetch", "Write(*)"],
    };
    const { init, failed } = await launch(
      { ".claude/settings.local.json": { permissions } },
      {
        home: { [SETTINGS]: JSON.stringify({ permissions: { deny: ["Bash(* b)"] } }) },
        calls: () => ["a", "b", "c"].map((name) => ({ name: "Bash", args: { command: `touch ${name}` } })),
      },
    );
    expect([0, 1, 2].map(failed)).toEqual([true, true, false]);
    expect(["WebFetch", "Write", "Edit"].filter((tool) => init.tools.includes(tool))).toEqual(["Edit"]);
  });
});

describe("hooks", () => {
  test("matchers, conditions, variables and scripts", async () => {
    const logTool = (label) => `echo ${label} $(grep -o '"tool_name":"[A-Za-z]*"' | cut -d'"' -f4) >> log`;
    const variables = forms.UNSET_VARIABLES.map((name) => `$${name}\${${name}}`).join("");
    const hooks = {
      PreToolUse: [
        ...forms.MATCHERS.map(([matcher], index) => ({ matcher, hooks: [runs(logTool(`matcher${index}`))] })),
        { hooks: forms.CONDITIONS.map(([condition], index) => runs(logTool(`if${index}`), { if: condition })) },
        { matcher: "Bash", if: "Bash(no)", hooks: [runs("echo misplaced >> log", { matcher: "Read" })] },
        {
          hooks: [
            runs(`echo "unset [${variables}]" >> log`),
            runs('test -d "$CLAUDE_PROJECT_DIR" -a -n "$CLAUDE_CODE_SESSION_ID" && echo set >> log'),
            runs("echo root ${CLAUDE_PLUGIN_ROOT} >> log"),
            runs("./plain.sh"),
            runs("./missing.sh"),
          ],
        },
      ],
    };
    for (const [index, [event, matcher, condition]] of forms.EVENT_FILTERS.entries())
      hooks[event] = [
        ...(hooks[event] ?? []),
        { matcher, hooks: [runs(`echo event${index} >> log`, { if: condition })] },
      ];
    const { log, failed } = await launch(
      { [SETTINGS]: { permissions: { allow: ["Bash", "Write"] }, hooks }, "plain.sh": "#!/bin/sh\necho plain >> log" },
      {
        calls: (cwd) => [
          { name: "Bash", args: { command: "touch x" } },
          { name: "Write", args: { file_path: join(cwd, "a.txt"), content: "a" } },
        ],
      },
    );
    const fired = (rows, label) =>
      rows.flatMap(([, tools], index) => (tools.match(/\w+/g) ?? []).map((tool) => `${label}${index} ${tool}`));
    const events = forms.EVENT_FILTERS.flatMap((row, index) => (row[3] ? `event${index}` : []));
    expect(log).toEqual(
      [
        ...fired(forms.MATCHERS, "matcher"),
        ...fired(forms.CONDITIONS, "if"),
        ...events,
        "misplaced",
        "unset []",
        "set",
      ].sort(),
    );
    expect([failed(0), failed(1)]).toEqual([false, false]);
  });

  test("in plugins and agents", async () => {
    const files = {};
    for (const [index, [write]] of forms.PLUGIN_HOOKS.entries()) {
      files[`plugins/p${index}/.claude-plugin/plugin.json`] = { name: `p${index}` };
      files[`plugins/p${index}/hooks/hooks.json`] = write({
        SessionStart: [{ hooks: [runs(`echo p${index} >> log`)] }],
      });
    }
    for (const [index, [fields]] of forms.AGENT_HOOKS.entries())
      files[`.claude/agents/a${index}.md`] = agentFile(`a${index}`, fields);
    const { init, log } = await launch(files, { args: ["--plugin-dir", "plugins"] });
    const lossOf = (name) =>
      log.includes(name) ? "nothing" : init.plugins.some((plugin) => plugin.name === name) ? "file" : "plugin";
    expect(forms.PLUGIN_HOOKS.map((_, index) => lossOf(`p${index}`))).toEqual(
      forms.PLUGIN_HOOKS.map(([, loss]) => loss),
    );
    expect(forms.AGENT_HOOKS.map(([fields], index) => [fields, init.agents.includes(`a${index}`)])).toEqual(
      forms.AGENT_HOOKS,
    );
  });

  test("which hooks and servers of frontmatter run", async () => {
    const logs = (line) => ({ command: "sh", args: ["-c", `echo ${line} >> log`] });
    const stop = (line) => ({ Stop: [{ hooks: [runs(`echo ${line} >> log`)] }] });
    const files = {
      ".claude/agents/list.md": agentFile("list", {
        hooks: { pre: "echo pre >> log", ...stop("agent") },
        mcpServers: [{ one: logs("listed") }, { two: logs("crowded"), three: logs("crowded") }],
      }),
      ".claude/agents/map.md": agentFile("map", { mcpServers: { four: logs("mapped") } }),
      ".claude/skills/good/SKILL.md": agentFile("good", {
        hooks: stop("skill ${CLAUDE_PLUGIN_ROOT} ${CLAUDE_SKILL_DIR}"),
      }),
      ".claude/skills/bad/SKILL.md": agentFile("bad", { hooks: { PreToolUse: ["true"], ...stop("bad") } }),
      "kit/.claude-plugin/plugin.json": { name: "kit" },
      "kit/agents/own.md": agentFile("own", { hooks: stop("plugin"), mcpServers: [{ five: logs("plugin") }] }),
    };
    const calls = () => [
      ...["good", "bad"].map((skill) => ({ name: "Skill", args: { skill } })),
      ...["list", "map", "kit:own"].map((type) => ({
        name: "Agent",
        args: { description: "d", prompt: "p", subagent_type: type, run_in_background: false },
      })),
    ];
    const { log, cwd, failed } = await launch(files, {
      calls,
      args: ["--allowedTools", "Skill", "--plugin-dir", "kit"],
    });
    expect([0, 1, 2, 3, 4].filter(failed)).toEqual([]);
    expect(log).toEqual(["agent", "listed", `skill ${cwd}/.claude/skills/good`]);
  });
});

describe(".mcp.json", () => {
  test("which servers are taken, and what is expanded", async () => {
    const { taken, leftOut } = forms.serverForms((await modelThatCalls()).url);
    const logs = (...words) => ({ command: "sh", args: ["-c", 'printf "%s\\n" "$@" >> log', "sh", ...words] });
    const logging = {
      echo: logs(...forms.UNEXPANDED, "~/a", "${UNSET:-default}"),
      marked: { ...logs("started"), disabled: true },
    };
    const { init, log } = await launch({
      ".mcp.json": { mcpServers: { ...taken, ...leftOut, ...logging, listed: logs("listed") } },
      [SETTINGS]: { disabledMcpjsonServers: ["listed"] },
    });
    expect(init.mcp_servers.map(({ name }) => name).sort()).toEqual(Object.keys({ ...taken, ...logging }).sort());
    expect(log).toEqual([...forms.UNEXPANDED, "~/a", "default", "started"].sort());
  });

  test("arguments inside command start nothing", async () => {
    const { init, log } = await launch({
      ".mcp.json": { mcpServers: { a: { command: "sh s.sh" } } },
      "s.sh": "echo started >> log",
    });
    expect([init.mcp_servers[0].status, log]).toEqual(["failed", []]);
  });

  test.each(forms.MCP_TEXTS)("%s gives its server: %s", async (text, isTaken) => {
    expect((await launch({ ".mcp.json": text })).init.mcp_servers).toHaveLength(isTaken ? 1 : 0);
  });
});

function agentFile(name, fields) {
  const lines = Object.entries({ name, description: "d", ...fields }).map(
    ([key, value]) => `${key}: ${JSON.stringify(value)}`,
  );
  return `---\n${lines.join("\n")}\n---\nAnswer.\n`;
}
