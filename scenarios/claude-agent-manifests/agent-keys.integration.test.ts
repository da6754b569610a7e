import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { installClaude, isolatedClaudeEnv } from "../../test-support/claude-install.ts";
import { folderOf } from "../../test-support/folder.ts";
import { startModelServer } from "../../test-support/model-server.ts";
import { findingsIn } from "./test-support/agent-findings.ts";

const TASK = "Count the kiln shelves.";
const MAX_REQUESTS = 4;
const agent = (lines, name = "a", body = "Count.") =>
  `---\nname: ${name}\ndescription: Counts kiln shelves\n${lines}\n---\n${body}`;
let claude;

beforeAll(() => {
  claude = installClaude();
});

/** Has the real Claude Code start an agent, whose model keeps making `call`. Gives its requests, and our findings. */
async function start(lines, { files = {}, call, name = "a" } = {}) {
  const all = { ".claude/agents/a.md": agent(lines, name), ...files };
  const cwd = folderOf(all);
  const requests = [];
  const server = await startModelServer(({ body, number }) => {
    if (JSON.stringify(body.messages[0]).includes(TASK))
      return requests.push(body) < MAX_REQUESTS && call ? { calls: [call(cwd)] } : "Done.";
    const args = { description: "Count", prompt: TASK, subagent_type: name, run_in_background: false };
    return number === 1 ? { calls: [{ name: "Agent", args }] } : "Done.";
  });
  onTestFinished(() => server.close());
  const env = isolatedClaudeEnv(folderOf(), server.url);
  await new Promise((resolve) => execFile(claude, ["-p", "--model", "sonnet"], { cwd, env }, resolve).stdin.end("Go"));
  expect(server.requests.length).toBeGreaterThan(0);
  const findings = findingsIn(all);
  const finds = (rule) => findings.some((found) => found.rule === rule);
  const tools = requests[0]?.tools?.map((tool) => tool.name) ?? [];
  return { requests, tools, findings, finds, wrote: existsSync(join(cwd, "out.txt")) };
}

const write = (cwd) => ({ name: "Write", args: { file_path: join(cwd, "out.txt"), content: "7" } });

test.each([
  ["tools: Read, LS", "starts"],
  ["tools: LS\nmemory: project", "starts"],
  ["tools: ExitPlanMode\npermissionMode: plan", "starts"],
  ["tools: []", "starts with none"],
  ["tools: Read\ndisallowedTools: Read", "starts with none"],
  ["tools: read", "is refused"],
  ["tools: BashOutput LS MultiEdit NotebookRead SlashCommand TaskOutput TeamCreate TeamDelete TodoRead", "is refused"],
  ["tools: AskUserQuestion EnterPlanMode ExitPlanMode ScheduleWakeup Workflow", "is refused"],
  ["tools: mcp__gone__find", "is refused"],
])("with %j the agent %s", async (lines, outcome) => {
  const { requests, tools, finds } = await start(lines);
  expect(requests.length === 0 ? "is refused" : tools.length === 0 ? "starts with none" : "starts").toBe(outcome);
  expect(finds("no-tools") || finds("absent-server")).toBe(outcome !== "starts");
});

test.each([
  ["maxTurns: 2", true],
  ['maxTurns: "2"', true],
  ["maxTurns: 0", false],
  ["maxTurns: 1.5", false],
  ["maxTurns: two", false],
  ["max_turns: 2", false],
])("%j limits its turns: %s", async (line, works) => {
  const { requests, finds } = await start(`tools: Glob\n${line}`, {
    call: () => ({ name: "Glob", args: { pattern: "*" } }),
  });
  expect([requests.length, finds("ignored-agent-key")]).toEqual([works ? 2 : MAX_REQUESTS, !works]);
});

test.each([
  ["effort: LOW", true, ({ requests }) => requests[0].output_config.effort !== "medium"],
  ["effort: extreme", false, ({ requests }) => requests[0].output_config.effort !== "medium"],
  ["memory: project", true, ({ tools }) => tools.includes("Write")],
  ["memory: Project", false, ({ tools }) => tools.includes("Write")],
  // Outside git, an agent that needs a worktree cannot start.
  ["isolation: worktree", true, ({ requests }) => requests.length === 0],
  ["isolation: Worktree", false, ({ requests }) => requests.length === 0],
])("%j has an effect: %s", async (line, works, hasEffect) => {
  const run = await start(`tools: Grep\n${line}`);
  expect([hasEffect(run), run.finds("ignored-agent-key")]).toEqual([works, !works]);
});

test.each([
  ["acceptEdits", true, "accepts-edits"],
  ["auto", true, "accepts-edits"],
  ["AcceptEdits", false, "ignored-agent-key"],
  ["bypassPermissions", false, "bypass-permissions"],
])("in a folder that is not trusted, the mode %s writes unasked: %s", async (mode, writes, rule) => {
  const { wrote, findings } = await start(`tools: Write\npermissionMode: ${mode}`, { call: write });
  expect([wrote, findings.map((found) => found.rule)]).toEqual([writes, [rule]]);
});

test.each([
  ["tools: Write(docs/**)", write],
  ["tools: Bash(git log:*)", () => ({ name: "Bash", args: { command: "touch out.txt" } })],
  ["limits:\n  restricted_tools: [Write]", write],
])("%j restricts nothing", async (lines, call) => {
  const { wrote, finds } = await start(`${lines}\npermissionMode: acceptEdits`, { call });
  expect([wrote, finds("ignored-restriction")]).toEqual([true, true]);
});

test("the skills that it preloads are those without a finding", async () => {
  const skill = (name, lines = "") => `---\ndescription: Brews tea\n${lines}\n---\nThe body of ${name}.`;
  const files = {
    ".claude/skills/tea/SKILL.md": skill("tea"),
    ".claude/skills/spiced/SKILL.md": skill("chai", "name: chai"),
    ".claude/skills/manual/SKILL.md": skill("manual", "disable-model-invocation: true"),
    ".claude/skills/mint/SKILL.md": skill("Mint"),
    ".claude/skills/lower/skill.md": skill("lower"),
    ".claude/commands/wash/cup.md": skill("cup"),
  };
  const names = ["tea", "chai", "manual", "Mint", "lower", "cup", "ghost"];
  const { requests, findings } = await start(`tools: Read\nskills: ${names.join(", ")}`, { files });
  const skipped = names.filter((name) => !JSON.stringify(requests[0]).includes(`The body of ${name}.`));
  expect(skipped).toEqual(["manual", "Mint", "lower", "ghost"]);
  expect(findings.flatMap(({ rule, subject }) => (rule === "unloaded-skill" ? subject : []))).toEqual(skipped);
});

test("an agent named Explore replaces the built-in one", async () => {
  const { tools, finds } = await start("tools: Grep", { name: "Explore" });
  expect([tools, finds("replaces-built-in")]).toEqual([["Grep"], true]);
});

test("a retired model is asked for as it is written", async () => {
  const { requests, finds } = await start("tools: Grep\nmodel: claude-3-opus-20240229");
  expect([requests[0].model, finds("retired-model")]).toEqual(["claude-3-opus-20240229", true]);
});

test.each([
  [["z", "k"]],
  [["q/x", "b"]],
  [["1/x", "b"]],
  [["Z", "b"]],
  [["q/x", "q-r"]],
  [["q/x", "q"]],
  [["b10", "b9"]],
])("of the namesakes %j, the one that is kept is the one that the findings name", async (stems) => {
  const paths = stems.map((stem) => `.claude/agents/${stem}.md`);
  const files = Object.fromEntries(paths.map((path) => [path, agent("tools: Read", "a", `I am ${path}`)]));
  const { requests, findings } = await start("tools: Read", { files });
  const kept = findings.find(({ message }) => message.endsWith("keeps this one."));
  expect(JSON.stringify(requests[0].system)).toContain(`I am ${kept.path}`);
});
