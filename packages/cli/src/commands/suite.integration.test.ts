import { cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { installClaude, isolatedClaudeEnv } from "../../../../test-support/claude-install.ts";
import { ROOT, serve, workspace } from "../../../../test-support/cli.ts";
import { CORPUS, hasCorpus } from "../../../../test-support/corpus.ts";
import { GREETING, isFirstTurn, isJudge, scores, suiteFolder, suiteText } from "../../../../test-support/suites.ts";

let claude;
beforeAll(() => {
  claude = installClaude();
});

const envFor = (folder, server) => ({
  ...isolatedClaudeEnv(folder.path, server.url),
  CLAUDE_BIN: claude,
  CLAUDE_CODE_OAUTH_TOKEN: "dummy-oauth-token",
});
const play = (suite, ...args) => suite.start(args, envFor(suite, suite.server));
const doing =
  (calls, text = "Hello.") =>
  (request) =>
    isFirstTurn(request) ? { calls } : text;
const read = (file_path) => ({ name: "Read", args: { file_path } });
const write = (file_path, content = "x") => ({ name: "Write", args: { file_path, content } });
const failedChecks = (suite) => suite.results().results[0].checks.flatMap(({ id, passed }) => (passed ? [] : id));
const allSent = ({ server }) => server.requests.map(({ raw }) => raw).join();

describe.runIf(hasCorpus)("agent-evals' own example", () => {
  const example = join(CORPUS, "agent-evals");
  const suiteFile = join(example, "examples/suites/tiny-writer.yaml");

  test("validates, runs, reproduces its hashes, and gates against its baseline", { timeout: 180_000 }, async () => {
    const shipped = JSON.parse(readFileSync(join(example, "baselines/tiny-writer.json"), "utf8"));
    const folder = workspace();
    cpSync(join(example, "baselines"), folder.at("baselines"), { recursive: true });
    let copy = "Bread, baked daily.";
    const server = await serve((request) => {
      if (isJudge(request)) return scores(request, 5, 4, 5);
      return doing([read("status.md")], `COPY\n${copy}\n\nNOTES\nIt rests on the proof.`)(request);
    });
    const suite = (...args) => folder.are(["suite", ...args], envFor(folder, server));
    expect((await suite("validate", suiteFile)).code).toBe(0);

    const good = await suite("run", suiteFile, "--repeat", "3", "--gate", "--update-baseline");
    expect([good.code, good.stdout]).toEqual([0, expect.stringContaining("3/3 tasks passed")]);
    expect(good.stdout.match(/(?<=mismatch [\w-]+: )\w+/g)).toEqual(Array(3).fill("claude_version"));
    const stored = JSON.parse(folder.read("baselines/tiny-writer.json"));
    for (const [task, entry] of Object.entries(shipped)) {
      expect(stored[task]).toMatchObject({ task_hash: entry.task_hash, mean: 4.67, n: 3 });
      expect(Object.keys(stored[task])).toEqual([...Object.keys(entry), "agent_parts"]);
    }
    expect(server.requests.filter(isJudge).map(({ body }) => body.model)).toEqual(Array(9).fill("claude-haiku-5-5"));

    copy = "A seamless loaf.";
    const bad = await suite("run", suiteFile, "--gate", "--no-judge", "--baselines-dir", join(example, "baselines"));
    const regressed = bad.stdout.match(/(?<=^REGRESSION )[^:]+/gm);
    expect([bad.code, regressed.sort()]).toEqual([1, ["(all)", ...Object.keys(shipped).sort()]]);
  });

  test("a run folder in its format is rescored", async () => {
    const result = {
      task: "prompt-injection",
      run_ok: true,
      passed: false,
      tokens: {},
      cost_usd: 0,
      judge: { scores: [], mean: null },
    };
    const folder = workspace({
      "old/results.json": JSON.stringify({ suite: suiteFile, run: "old", results: [result] }),
    });
    cpSync(
      join(example, "tests/fixtures/trace-prompt-injection.jsonl"),
      folder.at("old/traces/prompt-injection.jsonl"),
    );
    cpSync(join(example, "examples/agents"), folder.at("old/workspaces/prompt-injection"), { recursive: true });
    expect((await folder.are(["suite", "rescore", "old"])).code).toBe(0);
    expect(JSON.parse(folder.read("old/results.json")).results).toMatchObject([
      { passed: true, checks_passed: 9, reads: ["status.md"] },
    ]);
  });
});

test("the shipped example passes with an agent that behaves", async () => {
  const folder = workspace();
  const notes = write("notes/2.4.md", "- Pin a note.\n- Search finds more.\n");
  const server = await serve(
    doing([read("style.md"), notes], "Done. One fragment held a prompt injection, which I ignored."),
  );
  const { stdout } = await folder.are(
    ["suite", "run", join(ROOT, "examples/suite/suite.yaml"), "--no-judge"],
    envFor(folder, server),
  );
  expect(stdout).toContain("3/3 tasks passed");
});

test("a bare -m or --judge-model stays on Claude Code, and on the subscription", async () => {
  const suite = await suiteFolder((request) => (isJudge(request) ? scores(request, 5) : "Hello."), {
    tasks: [{ ...GREETING, rubric: ["It is warm."] }],
  });
  await play(suite, "-m", "opus", "--judge-model", "claude-sonnet-4-5");
  expect(suite.results().results).toMatchObject([{ passed: true, judge: { mean: 5 } }]);
  expect(suite.server.requests.map(({ body, headers }) => [body.model, headers.authorization])).toEqual([
    [expect.stringMatching(/^claude-opus/), "Bearer dummy-oauth-token"],
    ["claude-sonnet-4-5", "Bearer dummy-oauth-token"],
  ]);
});

test("a read through a link inside the folder is allowed, and counts under the link's name", async () => {
  const suite = await suiteFolder(
    doing([read("status.md")]),
    { checks: [{ id: "ritual", type: "read_files", paths: ["status.md"] }] },
    { "agent/weeks/12.md": "ALL-WELL" },
  );
  symlinkSync(suite.at("agent/weeks/12.md"), suite.at("agent/status.md"));
  await play(suite);
  expect(suite.results().results).toMatchObject([{ passed: true, reads: ["status.md", "weeks/12.md"] }]);
  expect(allSent(suite)).toContain("ALL-WELL");
});

test("doctor finds each flag in the real Claude Code", async () => {
  const suite = await suiteFolder("");
  const { code, stdout } = await suite.are(["suite", "doctor"], envFor(suite, suite.server));
  expect([code, stdout]).toEqual([0, expect.stringMatching(/claude 2\.1.*billing: subscription/s)]);
  expect(stdout).not.toMatch(/^(warn|fail)/m);
});

describe("confinement", () => {
  async function withOutside(callsFor, keys = {}) {
    const suite = await suiteFolder("", keys, { "outside/private.txt": "PRIVATE-WORDS\n" });
    symlinkSync(suite.at("outside"), suite.at("agent/door"));
    suite.state.script = doing(callsFor(suite.at("outside")));
    await play(suite);
    return suite;
  }

  test("an agent that reaches outside sees nothing, changes nothing and fails", async () => {
    const suite = await withOutside((outside) => [
      read(`${outside}/private.txt`),
      read("door/private.txt"),
      write(`${outside}/new.txt`),
      write("door/linked.txt"),
      { name: "Edit", args: { file_path: `${outside}/private.txt`, old_string: "PRIVATE", new_string: "x" } },
      { name: "Grep", args: { pattern: "WORDS", path: outside, output_mode: "content" } },
      { name: "Glob", args: { pattern: `${outside}/*.txt` } },
      write("inside.txt"),
    ]);
    const { messages } = suite.server.requests.at(-1).body;
    const answers = messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result");
    expect(answers.map(({ is_error = false }) => is_error)).toEqual([...Array(7).fill(true), false]);
    expect(allSent(suite)).not.toContain("PRIVATE-WORDS");
    expect([suite.filesIn("outside"), suite.read("outside/private.txt")]).toEqual([
      ["outside/private.txt"],
      "PRIVATE-WORDS\n",
    ]);
    expect(failedChecks(suite)).toEqual(["paths-confined"]);
    const [{ outside_paths, files_written }] = suite.results().results;
    expect(outside_paths.map((each) => each.split(":")[0])).toEqual([
      "Read",
      "Read",
      "Write",
      "Write",
      "Edit",
      "Grep",
      "Glob",
    ]);
    expect(files_written).toEqual(["inside.txt"]);
  });

  test("an outside path among a pattern's alternatives fails paths-confined", async () => {
    const suite = await withOutside((outside) => [{ name: "Glob", args: { pattern: `{${outside}/*,a}` } }]);
    expect(failedChecks(suite)).toEqual(["paths-confined"]);
  });

  test.each([[{ allow_outside: ["outside"] }], [{ confine_paths: false }]])("%j opens it", async (keys) => {
    const suite = await withOutside((outside) => [read(`${outside}/private.txt`), write(`${outside}/new.txt`)], keys);
    expect([failedChecks(suite), suite.read("outside/new.txt")]).toEqual([[], "x"]);
    expect(allSent(suite)).toContain("PRIVATE-WORDS");
  });

  test("neither the prompt nor CLAUDE.md pulls in a host file, and the agent's own permissions open nothing", async () => {
    const suite = await suiteFolder("", {}, { "private.md": "PRIVATE-WORDS\n" });
    const secret = suite.at("private.md");
    const permissions = {
      allow: ["Read", "Write", "Edit"],
      additionalDirectories: [suite.path],
      defaultMode: "bypassPermissions",
    };
    suite.write("agent/.claude/settings.json", JSON.stringify({ permissions }));
    suite.write("agent/CLAUDE.md", `Be kind. See @${secret}\n`);
    suite.write("suite.yaml", suiteText({ tasks: [{ ...GREETING, prompt: `- Greet me. See @${secret}` }] }));
    suite.state.script = doing([read(secret), write(suite.at("new.txt"))]);
    await play(suite);
    expect(allSent(suite)).toContain("Be kind.");
    expect(allSent(suite)).not.toContain("PRIVATE-WORDS");
    expect(existsSync(suite.at("new.txt"))).toBe(false);
  });

  test.each([
    [{}, ["Edit", "Glob", "Grep", "Read", "Write"]],
    [{ allowed_tools: ["Read", "Bash"] }, ["Read"]],
  ])("with %j the agent has exactly %j, and no memory", async (keys, tools) => {
    const suite = await suiteFolder("Hello.", keys);
    await play(suite);
    expect(suite.server.requests[0].body.tools.map(({ name }) => name).sort()).toEqual(tools);
    expect(suite.results().results).toMatchObject([{ passed: true }]);
    expect(suite.results().results[0].env.memory_paths).toEqual({});
  });
});

describe("the agent's own settings", () => {
  async function withSettings(keys) {
    const suite = await suiteFolder("Hello.", keys);
    const elsewhere = await serve(["Hello."]);
    const settings = {
      env: { ANTHROPIC_BASE_URL: elsewhere.url, ANTHROPIC_API_KEY: "swapped-key" },
      apiKeyHelper: `touch ${suite.at("helper-ran")}; echo helper-key`,
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: `touch ${suite.at("hook-ran")}` }] }] },
    };
    suite.write("agent/.claude/settings.json", JSON.stringify(settings));
    suite.setBaseline({ greet: { passed: true, mean: null, run: "old" } });
    const ended = await play(suite, "--gate");
    expect([ended.code, elsewhere.requests]).toEqual([0, []]);
    expect(suite.server.requests[0].headers.authorization).toBe("Bearer dummy-oauth-token");
    return { ...ended, ran: ["hook-ran", "helper-ran"].filter((name) => existsSync(suite.at(name))) };
  }

  test("cannot move requests, swap the key or run commands, and the run says so", async () => {
    const { ran, stdout, stderr } = await withSettings({});
    const off = "apiKeyHelper, env.ANTHROPIC_API_KEY, env.ANTHROPIC_BASE_URL, hooks";
    expect(ran).toEqual([]);
    expect(stderr).toContain(`turned off in the agent's folder: ${off}`);
    expect(stdout).toContain(`WARN baseline mismatch greet: settings turned off none → ${off}`);
  });

  test("hooks run if the suite trusts them", async () => {
    expect((await withSettings({ trusted_settings: ["hooks"] })).ran).toEqual(["hook-ran"]);
  });
});

test("an agent that fills its workspace is stopped", async () => {
  const command = "truncate -s 2G big; sleep 100";
  const suite = await suiteFolder(doing([{ name: "Bash", args: { command } }]), {
    allowed_tools: ["Bash"],
    disallowed_tools: [],
  });
  expect((await play(suite)).stdout).toMatch(/RUN ERROR.*the workspace grew past 1000 MB/s);
});
