import { existsSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { installClaude, isolatedClaudeEnv } from "../../../../test-support/claude-install.ts";
import { COUNTER_FILE, serve } from "../../../../test-support/cli.ts";
import { suiteFolder } from "../../../../test-support/suites.ts";

let claude;
beforeAll(() => {
  claude = installClaude();
});

const envFor = (suite, more) => ({
  ...isolatedClaudeEnv(suite.path, suite.server.url),
  CLAUDE_BIN: claude,
  CLAUDE_CODE_OAUTH_TOKEN: "dummy-oauth-token",
  ...more,
});
const AGENT = ["--scenario-file", COUNTER_FILE, "-a", "claude-code", "--output-dir", "out"];

describe("settings that did not take effect", () => {
  /** The real program, behind a wrapper that edits our settings as a version with other rules would read them. */
  const edited = (suite, edit) => {
    const script = `for word; do [ "$last" = --settings ] && sed -i.old '${edit}' "$word"; last=$word; done`;
    suite.write("claude", `#!/bin/sh\n${script}\nexec ${claude} "$@"\n`, 0o755);
    return envFor(suite, { CLAUDE_BIN: suite.at("claude") });
  };
  const BAD_VALUE = 's/"disableAllHooks":true/"disableAllHooks":"yes"/';

  test.each([
    [BAD_VALUE, /dropped the settings that confine it .*disableAllHooks: .*boolean/],
    ["s/blockReadsOutside/unknownKey/", /did not apply permissions.blockReadsOutsideWorkingDirectories/],
  ])("stop a suite's sample before any request: %s", async (edit, cause) => {
    const suite = await suiteFolder("hello");
    const { stdout } = await suite.start([], edited(suite, edit));
    expect(stdout).toContain("RUN ERROR");
    expect(JSON.stringify(suite.results())).toMatch(cause);
    expect(suite.server.requests).toEqual([]);
  });

  test("are an error in a world", async () => {
    const suite = await suiteFolder("hello");
    expect((await suite.areRun(AGENT, edited(suite, BAD_VALUE))).code).toBe(3);
    expect(suite.episodes()).toMatchObject([
      { status: "error", rationale: expect.stringContaining("disableAllHooks") },
    ]);
    expect(suite.server.requests).toEqual([]);
  });

  test("a bad value in a trusted hook, which would cost the agent its deny rules, is named", async () => {
    const suite = await suiteFolder("hello", { trusted_settings: ["hooks"] });
    const play = (timeout) => {
      const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: "true", timeout }] }] };
      suite.write("agent/.claude/settings.json", JSON.stringify({ hooks, permissions: { deny: ["Read(a.md)"] } }));
      return suite.start([], envFor(suite));
    };
    expect((await play("5")).stdout).toContain("RUN ERROR");
    expect(JSON.stringify(suite.results())).toMatch(/dropped a whole settings file.*\(.claude\/settings.json: hooks/);
    expect(suite.server.requests).toEqual([]);
    await play(5);
    expect(suite.results().results).toMatchObject([{ passed: true }]);
  });

  test("a program that cannot report its settings gets no prompt", async () => {
    const suite = await suiteFolder("hello");
    const refusal = `s/"control_request",\\("request_id":"[^"]*"\\).*/"control_response","response":{\\1,"error":"unsupported"}}/`;
    const script = `read line; echo "$line" | sed '${refusal}'; read line && touch "$HOME/prompted"`;
    suite.write("claude", `#!/bin/sh\n${script}\n`, 0o755);
    await suite.areRun(AGENT, envFor(suite, { CLAUDE_BIN: suite.at("claude") }));
    expect(suite.episodes()).toMatchObject([{ status: "error", rationale: expect.stringContaining("(unsupported)") }]);
    expect(existsSync(suite.at("prompted"))).toBe(false);
  });
});

describe("a cloud account", () => {
  /** Every provider is at the one loopback server, and none looks for credentials. */
  async function startCloud() {
    const { url, requests } = await serve([{ status: 400 }]);
    const addresses = ["BEDROCK_MANTLE", "AWS", "GOOGLE_CLOUD"].map((name) => [`ANTHROPIC_${name}_BASE_URL`, url]);
    const skips = ["MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD"].map((name) => [
      `CLAUDE_CODE_SKIP_${name}_AUTH`,
      "1",
    ]);
    const guards = { AWS_REGION: "us-east-1", AWS_EC2_METADATA_DISABLED: "true", METADATA_SERVER_DETECTION: "none" };
    return { requests, env: { ...Object.fromEntries([...addresses, ...skips]), ...guards, HTTPS_PROXY: url } };
  }
  const MANTLE = JSON.stringify({ env: { CLAUDE_CODE_USE_MANTLE: "1" } });
  const paidBy = ({ server }) => server.requests.map(({ headers }) => headers.authorization);

  test.each(["MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD"])("%s pays only with --billing api", async (name) => {
    const [suite, cloud] = await Promise.all([suiteFolder("hello"), startCloud()]);
    const env = envFor(suite, { ...cloud.env, [`CLAUDE_CODE_USE_${name}`]: "1" });
    await suite.areRun(AGENT, env);
    expect([paidBy(suite), cloud.requests]).toEqual([["Bearer dummy-oauth-token"], []]);
    await suite.areRun([...AGENT.slice(0, -1), "api", "--billing", "api"], env);
    expect([paidBy(suite).length, cloud.requests.length > 0]).toEqual([1, true]);
  });

  test.each([
    [".claude/.claude.json", {}],
    [".claude/settings.json", { setting_sources: "user,project" }],
    ["agent/.claude/settings.json", { trusted_settings: ["env"] }],
  ])("is not brought back by the env of %s", async (file, keys) => {
    const [suite, cloud] = await Promise.all([suiteFolder("hello", keys, { [file]: MANTLE }), startCloud()]);
    await suite.start([], envFor(suite, cloud.env));
    expect([paidBy(suite), cloud.requests]).toEqual([["Bearer dummy-oauth-token"], []]);
  });

  test("nor are a key in the user's headers and an address that --endpoint replaces", async () => {
    const cloud = await startCloud();
    const env = { ANTHROPIC_CUSTOM_HEADERS: "X-Team: qa\nX-Api-Key: dummy", ANTHROPIC_BASE_URL: cloud.env.HTTPS_PROXY };
    const files = { ".claude/settings.json": JSON.stringify({ env }) };
    const suite = await suiteFolder("hello", { setting_sources: "user" }, files);
    await suite.start(["--endpoint", suite.server.url], envFor(suite));
    const { headers } = suite.server.requests[0];
    expect([headers["x-team"], headers["x-api-key"], cloud.requests]).toEqual(["qa", undefined, []]);
  });

  test("a switch that is new to are-sim, in settings that the suite trusts, is an error", async () => {
    const files = { "agent/.claude/settings.json": MANTLE.replace("MANTLE", "A_LATER_CLOUD") };
    const suite = await suiteFolder("hello", { trusted_settings: ["env"] }, files);
    await suite.start([], envFor(suite));
    expect(JSON.stringify(suite.results())).toContain("(env.CLAUDE_CODE_USE_A_LATER_CLOUD)");
    expect(suite.server.requests).toEqual([]);
  });
});
