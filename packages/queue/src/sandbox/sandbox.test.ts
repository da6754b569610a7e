import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { folderOf } from "../../../../test-support/folder.ts";
import { diagnoseSandbox, Sandbox } from "./index.ts";
import { inEpisode } from "./test-support/episode.ts";

let folder = "";
beforeEach(() => {
  folder = folderOf();
});

const install = (name, script) => writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
const call = (name, args) =>
  inEpisode(new Sandbox({ workspaceDir: join(folder, "work"), env: { PATH: folder } }), (agent) =>
    agent.call(`Sandbox__${name}`, args),
  );

test.each([
  [undefined, ["Sandbox__run_python"]],
  ["/srv/work", ["Sandbox__run_python", "Sandbox__workspace_exec"]],
])("with the workspace %s the tools are %j", async (workspaceDir, expected) => {
  const tools = await inEpisode(new Sandbox({ workspaceDir, env: {} }), (agent) => agent.tools);
  expect(tools.map(({ name }) => name).filter((name) => name.startsWith("Sandbox"))).toEqual(expected);
});

test("with no backend it refuses, and runs nothing on the host", async () => {
  const { error } = await call("workspace_exec", { command: `echo > ${folder}/ran` });
  expect(error).toMatch(
    /No sandbox works here[\s\S]*docker: not installed[\s\S]*podman: not[\s\S]*bubblewrap: not installed/,
  );
  expect(existsSync(join(folder, "ran"))).toBe(false);
  expect(existsSync(join(folder, "work"))).toBe(false);
});

test.each([
  [{ command: "" }, /command/],
  [{ command: "a\0b" }, /NUL/],
  [{ command: "echo \ud800" }, /surrogate/],
  [{ command: "é".repeat(60_001) }, /at most 120000 bytes/],
  [{ command: "ls", timeout_seconds: 601 }, /timeout_seconds/],
])("bad input %# is refused with its cause", async (args, cause) => {
  expect((await call("workspace_exec", args)).error).toMatch(cause);
});

test.each([
  ["docker", `echo '{"ServerVersion":"","ServerErrors":["down"]}'`, "docker: the client is installed, but no engine"],
  ["docker", "echo rubbish", "docker: the client is installed, but no engine"],
  ["docker", `[ "$1" != info ] || echo '{"ServerVersion":"28.2.2"}'`, "docker build -t orch-workspace:1 sandbox/"],
  ["bwrap", "echo bubblewrap 0.6.1", "0.6.1 is too old"],
])("the doctor explains a %s that answers with: %s", async (program, script, advice) => {
  install(program, script);
  expect(await diagnoseSandbox({ PATH: folder })).toEqual([{ level: "warn", text: expect.stringContaining(advice) }]);
});

test.each([
  ["host", "must be one of docker, podman, bubblewrap"],
  ["podman", "ARE_SANDBOX allows only podman"],
])("ARE_SANDBOX=%s fails when it cannot be met", async (ARE_SANDBOX, advice) => {
  const diagnoses = await diagnoseSandbox({ PATH: folder, ARE_SANDBOX });
  expect(diagnoses).toEqual([{ level: "fail", text: expect.stringContaining(advice) }]);
});
