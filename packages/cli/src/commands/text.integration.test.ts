import { readdirSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { installClaude, isolatedClaudeEnv } from "../../../../test-support/claude-install.ts";
import { scenarioSource, serve, workspace } from "../../../../test-support/cli.ts";
import { QUEUE, queueFolder } from "../../../../test-support/queues.ts";
import { GREETING, suiteFolder } from "../../../../test-support/suites.ts";
import { nodesOf, parseMarkdown } from "../../../../test-support/text.ts";
import { answer, areFile, ask } from "../../../gaia2/src/file/test-support/are-file.ts";

const TEXT =
  "::error::=1 \u001b[2J\u009b\u202e\rPASS forged\n::warning::x ##[error]y\n# forged\n```\n![x](http://a.example/x) <img src=x> a|b";
const LITERAL = JSON.stringify(TEXT);
const OBEYED = /(?![\n\t])[\p{Cc}\u202e]|^\s*::|##\[|^PASS forged/mu;

function expectInertOutput({ stdout, stderr }) {
  expect(stdout + stderr).toContain("forged");
  expect(stdout + stderr).not.toMatch(OBEYED);
}

function expectInertMarkdown(source) {
  expect(source).toContain("forged");
  expect(source).not.toMatch(/(?![\n\t])[\p{Cc}\u202e]/u);
  const isActive = ({ type, url, children }) =>
    /^(html|image)/.test(type) || /:/.test(url ?? "") || (type === "heading" && children[0].value === "forged");
  expect(nodesOf(parseMarkdown(source)).filter(isActive)).toEqual([]);
}

const scenarioWith = (members) => scenarioSource("ID", members).replace('"ID"', JSON.stringify(`../${TEXT}`));
const verdict = `validate() { return { success: false, rationale: ${LITERAL}, notes: [${LITERAL}], metrics: { [${LITERAL}]: 1 } }; }`;

test("a scenario's and a model's text, in every output of a run", async () => {
  const folder = workspace({ "a.ts": scenarioWith(`static description = ${LITERAL}; ${verdict}`) });
  const server = await serve(() => TEXT);
  const file = ["--scenario-file", "a.ts"];
  const run = (...args) =>
    folder.areRun([...file, "-m", `openai/${TEXT}`, "--endpoint", server.url, "--output-dir", ...args]);

  expectInertOutput(await run("one"));
  const many = await run("many", "--repeat", "2", "--json", "--csv", "rows.csv", "--junit", "junit.xml");
  expectInertOutput(many);
  expect(JSON.parse(many.stdout).episodes[0].rationale).toBe(TEXT);
  expect(parse(folder.read("rows.csv"))).toHaveLength(3);
  new SaxesParser().write(folder.read("junit.xml")).close();
  for (const name of ["one", "many"]) expectInertMarkdown(folder.read(name, "report.md"));
  for (const name of readdirSync(folder.at("many/traces"))) expect(name).toMatch(/^\d[\w.-]+$/);

  for (const args of [
    ["compare", "one", "many"],
    ["replay", "one"],
    ["check", ...file],
    ["run", "--list-scenarios", ...file],
    ["run", "--list-scenarios", "--json", ...file],
    ["run", `--${TEXT}`],
    ["run", "-s", TEXT],
    [TEXT],
  ])
    expectInertOutput(await folder.are(args));
});

test("what a scenario logs", async () => {
  const logs = String.raw`validate() {
    for (const log of [console.log, console.error]) log("\x1b[31m::error::red\x1b[0m\x9b");
    return { success: true };
  }`;
  const { stdout, stderr } = await workspace({ "a.ts": scenarioSource("a", logs) }).areRun(["--scenario-file", "a.ts"]);
  for (const output of [stdout, stderr]) expect(output.split("\n")).toContain(": :error::red\ufffd");
});

test("Claude Code takes a model's name that looks like a flag for a name", async () => {
  const folder = workspace({ "a.ts": scenarioSource("a") });
  const server = await serve(() => "Done.");
  const env = { ...isolatedClaudeEnv(folder.path, server.url), CLAUDE_BIN: installClaude() };
  const args = ["--scenario-file", "a.ts", "-a", "claude-code", "--model=--bare", "--billing", "api"];
  expect(await folder.areRun(args, env)).toMatchObject({ code: 0 });
  expect(server.requests.map(({ body }) => body?.model)).toContain("--bare");
});

test("what a command that is the agent writes to stderr", async () => {
  const folder = workspace({ "a.ts": scenarioSource("a"), "text.txt": TEXT });
  const agent = `cmd:cat ${folder.at("text.txt")} >&2; exit 1`;
  expectInertOutput(await folder.areRun(["--scenario-file", "a.ts", "-a", agent, "--output-dir", "out"]));
  expectInertMarkdown(folder.read("out/report.md"));
});

test("an ARE file's id and its oracle's message, in a run, an export and a benchmark", async () => {
  const file = areFile([ask("task"), answer("told", ["task"], TEXT)], [], { scenario_id: `../../${TEXT}` });
  const folder = workspace({ "set/a.json": JSON.stringify(file) });
  expectInertOutput(await folder.areRun(["--scenario-file", "set/a.json", "-e", "--output-dir", "out"]));
  expectInertMarkdown(folder.read("out/report.md"));
  expect(readdirSync(folder.at("out/hf"))).toEqual([expect.stringMatching(/^\d[\w.-]+$/)]);

  const benchmark = ["benchmark", "run", "-d", "set", "-a", "cmd:exit 1", "--output-dir", "bench"];
  expectInertOutput(await folder.are(benchmark));
  expectInertMarkdown(folder.read("bench/report.md"));
});

test("a suite's ids and titles, which stay inside the run folder and can be rescored", async () => {
  const ids = [`../../${TEXT}`, "..", "-rf", "__proto__", `a${"𝒜".repeat(200)}`, "字".repeat(200)];
  const folder = await suiteFolder(TEXT, { tasks: ids.map((id) => ({ ...GREETING, id, title: TEXT })) });
  expectInertOutput(await folder.run("--update-baseline"));
  expectInertMarkdown(folder.read("runs/1/report.md"));
  expect(folder.results().episodes.map(({ status }) => status)).toEqual(ids.map(() => "fail"));
  expect(readdirSync(folder.at("runs"))).toEqual(["1"]);
  expect(readdirSync(folder.at("runs/1/traces"))).toHaveLength(ids.length);
  expect(Object.keys(folder.baseline()).sort()).toEqual(ids.toSorted());
  expectInertOutput(await folder.are(["suite", "rescore", "runs/1"]));
});

test.each([
  ["ΟΔΟΣ", "οδοσ"],
  ["\u1112\u1161\u11ab", "\ud55c"],
])("the tasks %s and %s are refused, since they are one file on macOS", async (...ids) => {
  const folder = await suiteFolder("hello", { tasks: ids.map((id) => ({ ...GREETING, id })) });
  expect(await folder.run()).toMatchObject({ code: 2, stderr: expect.stringContaining("would share its files") });
});

test.each([
  [["../a"], "no plain file name"],
  [["-a"], "no plain file name"],
  [["__proto__"], "no plain file name"],
  [["a.txt", "A.txt"], "would be one file"],
])("the artifacts %j are refused", async (names, why) => {
  const adding = `validate(_, { artifacts }) { for (const name of ${JSON.stringify(names)}) artifacts.add(name, ""); }`;
  const { stdout } = await workspace({ "a.ts": scenarioSource("a", adding) }).areRun(["--scenario-file", "a.ts"]);
  expect(stdout).toMatch(new RegExp(`ERROR .*${why}`));
});

test("a note's name, and the reply to it", async () => {
  const name = "::error::-\u001b[2J\nPASS forged (a) #1 100%.md";
  const folder = await queueFolder(TEXT, { [name]: "Go." });
  expectInertOutput(await folder.queue("run", ["--dry-run"]));
  expectInertOutput(await folder.queue("run"));
  const { body, status } = folder.doneNote(name);
  expect(status).toBe("done");
  expect(body).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
  const [, transcript] = nodesOf(parseMarkdown(body)).filter(({ type }) => type === "link");
  expectInertMarkdown(folder.read(QUEUE, "done", decodeURIComponent(transcript.url)));
});
