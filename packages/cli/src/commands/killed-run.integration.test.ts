import { appendFileSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { COUNTER_FILE, counts, serve, workspace } from "../../../../test-support/cli.ts";

test("a matrix that is killed at random points and resumed ends with every episode exactly once", async () => {
  const folder = workspace();
  let state = 7;
  let [running, killAt] = [undefined, 0];
  const server = await serve((request) => {
    if (request.number === killAt) setTimeout(() => running.child.kill("SIGKILL"), state % 8);
    return counts(request);
  });
  const journal = () =>
    folder
      .read("out/episodes.jsonl")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .flatMap(({ number, row }) => (row.status === "pass" ? number : []));
  let args = [
    "--scenario-file",
    COUNTER_FILE,
    "-m",
    "openai/a",
    "-m",
    "openai/b",
    "--endpoint",
    server.url,
    "--repeat",
    "100",
    "--output-dir",
    "out",
  ];
  for (let kills = 0; kills < 5; kills++, args = ["--resume", "out"]) {
    state = (state * 48_271) % 2_147_483_647;
    killAt = server.requests.length + 1 + (state % 50);
    running = folder.areRun(args);
    expect((await running).code).toBeNull();
  }
  appendFileSync(folder.at("out/episodes.jsonl"), '{"version":1,"numb');
  expect((await folder.are(["compare", "out"])).stdout).toContain("No verdict");
  // Only now, since the server may read a process's last requests after its death.
  const [finished, requests] = [journal().length, server.requests.length];

  expect((await folder.areRun(args)).code).toBe(0);
  expect(finished).toBeGreaterThan(0);
  expect(server.requests.length - requests).toBe(2 * (200 - finished));
  expect(journal().sort((a, b) => a - b)).toEqual(Array.from({ length: 200 }, (_, index) => index + 1));
  expect(new Set(folder.episodes().map(({ model, sample }) => model + sample)).size).toBe(200);
  expect(readdirSync(folder.at("out/traces"))).toHaveLength(200);
});

test("what each killed attempt had spent counts once, and so does one that was interrupted between them", async () => {
  const folder = workspace();
  const signals = ["SIGKILL", "SIGINT", "SIGKILL", "SIGKILL"];
  let running;
  const server = await serve((request) => {
    const reply = counts(request);
    if (reply !== "Done.") return { ...reply, usage: { output: 10 ** (5 - signals.length) } };
    return signals.length === 0 ? reply : new Promise(() => running.child.kill(signals.shift()));
  });
  let args = ["--scenario-file", COUNTER_FILE, "-m", "openai/a", "--endpoint", server.url, "--output-dir", "out"];
  for (let runs = 0; runs < 5; runs++, args = ["--resume", "out"]) {
    running = folder.areRun(args);
    await running;
  }
  expect(folder.episodes()).toMatchObject([{ status: "pass", earlierUsage: { requests: 4, outputTokens: 11_110 } }]);
});
