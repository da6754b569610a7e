import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { serve, workspace } from "../test-support/cli.ts";

/** By path, the inputs and the folders of three runs that were killed in their second episode. Never make it anew. */
const STORED = JSON.parse(readFileSync(new URL("killed-runs.json", import.meta.url), "utf8"));
const MODEL = ["-m", "anthropic/claude-sonnet-4-5"];

async function storedRuns() {
  const folder = workspace();
  for (const [name, text] of Object.entries(STORED)) folder.write(name, text.replaceAll("{FOLDER}", folder.path));
  const server = await serve(["Done."]);
  const env = { ANTHROPIC_API_KEY: "dummy-key-for-tests", ANTHROPIC_BASE_URL: server.url };
  const succeeds = async (...args) => expect(await folder.are(args, env)).toMatchObject({ code: 0 });
  const finishes = async (command, path) => {
    await succeeds(...command, "--resume", path);
    expect([folder.episodes(path).map(({ status }) => status), server.requests.length]).toEqual([["pass", "pass"], 1]);
  };
  return { ...folder, env, succeeds, finishes };
}

test("a stored run of an ARE file with CRLF is resumed, replayed and compared", async () => {
  const { succeeds, finishes, write, read, episodes } = await storedRuns();
  await finishes(["run"], "run");
  await succeeds("replay", "run", "--output_dir", "replayed");
  write("lf.json", read("set/crlf.json").replaceAll("\r", ""));
  await succeeds("run", "--scenario-file", "set/crlf.json", ...MODEL, "--output_dir", "crlf");
  await succeeds("run", "--scenario-file", "lf.json", ...MODEL, "--output_dir", "lf");
  await succeeds("compare", "run", "replayed", "crlf");
  expect(episodes("crlf")[0].fingerprint).toBe(episodes("lf")[0].fingerprint);
});

test("a stored benchmark of that file is resumed and compared", async () => {
  const { succeeds, finishes } = await storedRuns();
  await finishes(["benchmark", "run"], "benchmark");
  await succeeds("benchmark", "run", "-d", "set", ...MODEL, "--num_runs", "1", "--output_dir", "today");
  await succeeds("compare", "benchmark", "today");
});

test("a stored suite run is resumed and rescored, and its baseline still gates", async () => {
  const { succeeds, finishes, write, read, are, env } = await storedRuns();
  await finishes(["suite", "run"], "suite");
  await succeeds("suite", "rescore", "suite");
  write("suite.yaml", read("suite.yaml").replace("pattern: done", "pattern: never"));
  const { code, stdout } = await are(["suite", "run", "suite.yaml", "-a", "default", "--gate"], env);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/regress/i)]);
});
