import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startModelServer } from "../test-support/model-server.ts";
import { startRedis } from "../test-support/redis-server.ts";
import { measure, type Row, scratch } from "./measure.ts";

const EPISODES = 256;
const WORK = `${EPISODES} episodes on 4 workers, two requests each, 1 s of latency`;
const SCENARIO = ["--scenario-file", resolve("examples/custom-app/scenario.ts")];
const BUMP = { calls: [{ name: "Counter__bump", args: { by: 3 } }] };

/** The submitter's whole time, with workers that are already up. All limits are the defaults. */
async function timeOn(workerCount: number): Promise<number> {
  const redis = await startRedis();
  const server = await startModelServer(({ body }) =>
    sleep(1000, body.messages.some(({ role }: { role: string }) => role === "assistant") ? "Done." : BUMP),
  );
  const shared = ["--redis", redis.url, "--endpoint", server.url, ...SCENARIO];
  const workers = Array.from({ length: workerCount }, () => {
    const cwd = mkdtempSync(join(scratch, "worker-"));
    return spawn(process.execPath, [resolve("bin/are.js"), "worker", ...shared], { cwd, env: { HOME: cwd } });
  });
  const exits = workers.map((worker) => once(worker, "exit"));
  try {
    await Promise.all(workers.map(({ stderr }) => once(stderr, "data")));
    const output = ["--output-dir", mkdtempSync(join(scratch, "run-"))];
    const run = ["-m", "openai/scripted", "--repeat", String(EPISODES), ...output, ...shared];
    const { seconds, exitCode } = await measure([process.execPath, "bin/are-run.js", ...run]);
    if (exitCode !== 0 || server.requests.length !== 2 * EPISODES) throw new Error("not every episode passed once");
    return seconds * 1000;
  } finally {
    for (const worker of workers) worker.kill();
    await Promise.all(exits);
    server.close();
    await redis.close();
  }
}

export async function* workerRows(wanted: (work: string) => boolean): AsyncGenerator<Row> {
  if (!wanted(WORK)) return;
  const peer = { name: "one worker", figure: await timeOn(1) };
  yield { work: WORK, unit: "ms", ours: await timeOn(4), peer, target: { ratio: 3.5 } };
}
