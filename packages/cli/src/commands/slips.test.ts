import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { COUNTER_FILE, serve, workspace } from "../../../../test-support/cli.ts";

const bump = (by) => ({ calls: [{ name: "Counter__bump", args: { by } }] });
const run = (folder, server, ...args) =>
  folder.areRun(["--scenario-file", COUNTER_FILE, "--endpoint", server.url, "--output-dir", "out", ...args]);

test("a comparison counts a slip as 0 where it was not made, and shows only the kinds that were", async () => {
  let hasSlipped = false;
  const server = await serve(({ body: { model, messages } }) => {
    if (messages.at(-1).role === "tool") return "Done.";
    if (model === "tidy" || hasSlipped) return bump(3);
    hasSlipped = true;
    return bump("3");
  });
  const folder = workspace();
  const { code, stdout } = await run(folder, server, "-m", "openai/loose", "-m", "openai/tidy", "--repeat", "4");
  expect(code).toBe(0);
  expect(stdout.match(/agent\.\w+ .*/g).map((line) => line.trim().split(/ +/))).toEqual([
    ["agent.repairedArguments", "0.25", "0"],
  ]);
  await folder.are(["compare", "out", "--csv", "all.csv"]);
  const counts = parse(folder.read("all.csv"), { columns: true }).map((row) => row["metric_agent.repairedArguments"]);
  expect(counts.sort().join("")).toBe("00000001");
});

test.each(["default", "./own.ts"])("a replay of the agent %s counts the same slips", async (agent) => {
  const server = await serve(["<think>Hm.</think>", bump("3"), "Hm.\n</think>\nDone.\n</think>\nReally."]);
  const folder = workspace({ "own.ts": 'export { defaultAgent as default } from "are-sim";' });
  await run(folder, server, "-a", agent, "-m", "openai/local");
  expect((await folder.are(["replay", "out", "--output-dir", "again"])).code).toBe(0);
  const metrics = { count: 3, "agent.emptyReplies": 1, "agent.repairedArguments": 1 };
  for (const output of ["out", "again"]) expect(folder.episodes(output)[0].metrics).toEqual(metrics);
});
