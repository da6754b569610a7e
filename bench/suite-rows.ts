import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { installClaude, isolatedClaudeEnv } from "../test-support/claude-install.ts";
import { startModelServer } from "../test-support/model-server.ts";
import { measure, type Row, scratch } from "./measure.ts";

const WORK = "Suite of 24 samples, Claude Code, 2 s of latency";

async function timeSuite(...flags: string[]): Promise<number> {
  const server = await startModelServer(() => sleep(2000, "Done."));
  const home = mkdtempSync(join(scratch, "home-"));
  const run = ["suite", "run", "examples/suite/suite.yaml", "--repeat", "8", "--no-judge", "--billing", "api"];
  const { seconds } = await measure(
    [process.execPath, "bin/are.js", ...run, "--output-dir", join(home, "run"), ...flags],
    {
      ...isolatedClaudeEnv(home, server.url),
      CLAUDE_BIN: installClaude(),
    },
  ).finally(server.close);
  const { results } = JSON.parse(readFileSync(join(home, "run/results.json"), "utf8"));
  if (server.requests.length !== 24 || results.some(({ error }: { error: string }) => error))
    throw new Error("the suite did not run to its end");
  return seconds * 1000;
}

export async function* suiteRows(wanted: (work: string) => boolean): AsyncGenerator<Row> {
  if (!wanted(WORK)) return;
  const peer = { name: "one at a time", figure: await timeSuite("--max-concurrent-scenarios", "1") };
  yield { work: WORK, unit: "ms", ours: await timeSuite(), peer, target: { ratio: 4 } };
}
