import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { installClaude, isolatedClaudeEnv } from "../../test-support/claude-install.ts";
import { EXAMPLE_FLEET } from "../../test-support/cli.ts";
import { folderOf } from "../../test-support/folder.ts";
import { FLEET_NAMES, FLEETS } from "./test-support/corpus.ts";
import { audit } from "./test-support/fleets.ts";
import { DROPPED, filesOf, GRANTS, grantFile, LOADED, PLUGIN_FILES } from "./test-support/forms.ts";

// The init event comes before the first request, so the server may refuse them all.
const server = createServer((_, response) => response.writeHead(400).end("{}"));
let claude;

beforeAll(async () => {
  claude = installClaude();
  await once(server.listen(0, "127.0.0.1"), "listening");
});
afterAll(() => server.close());

async function initEvent(agents, args = []) {
  const cwd = folderOf();
  cpSync(agents, join(cwd, ".claude/agents"), { recursive: true });
  const env = isolatedClaudeEnv(folderOf(), `http://127.0.0.1:${server.address().port}`);
  const stdout = await new Promise((resolve) => {
    const command = ["-p", "--output-format", "stream-json", "--verbose", ...args];
    execFile(claude, command, { cwd, env }, (_, output) => resolve(output)).stdin.end("Hello");
  });
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .find(({ subtype }) => subtype === "init");
}

async function expectSameAgents(loaded, json) {
  const builtIn = (await initEvent(folderOf())).agents;
  const predicted = json.manifests.filter(({ loads }) => loads).map(({ agentType }) => agentType);
  expect(loaded.toSorted()).toEqual([...new Set([...builtIn, ...predicted])].sort());
}

test.each([...FLEET_NAMES.map((name) => [name, join(FLEETS, name)]), ["the example", EXAMPLE_FLEET]])(
  "the names that load from %s are those that Claude Code lists",
  async (_, folder) => expectSameAgents((await initEvent(folder)).agents, (await audit(folder)).json),
);

test("it loads and drops the same forms", async () => {
  const folder = folderOf({
    ...filesOf({ ...LOADED, ...DROPPED }),
    "upper.MD": grantFile("upper", ""),
    ".hidden/x.md": grantFile("x", ""),
  });
  await expectSameAgents((await initEvent(folder)).agents, (await audit(folder)).json);
});

test("it names a plugin's agents the same", async () => {
  const plugin = folderOf(PLUGIN_FILES);
  const { json } = await audit(
    {},
    { params: { folders: [{ path: join(plugin, "agents"), scope: "plugin", name: "kit" }] } },
  );
  await expectSameAgents((await initEvent(folderOf(), ["--plugin-dir", plugin])).agents, json);
});

test.each(GRANTS)("it grants for %j just %j", async (lines, granted) => {
  const { tools } = await initEvent(folderOf({ "a.md": grantFile("a", lines) }), ["--agent", "a"]);
  expect(tools.map((name) => (name === "Task" ? "Agent" : name)).sort()).toEqual(granted.toSorted());
});
