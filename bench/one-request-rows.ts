import { copyFileSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join, resolve } from "node:path";
import { areRun, type Served, served } from "./are-run.ts";
import { type Measurement, measure, type Row, scratch } from "./measure.ts";

const { PEER_MODULES, PEER_NODE = process.execPath } = process.env;
/** are-sim's default, which promptfoo is given too. evalite keeps its own. */
const CONCURRENCY = "8";

type Job = (cases: number, endpoint: string) => Promise<Measurement>;

const ours: Job = (cases, endpoint) =>
  areRun([
    ...["--scenario-file", "bench/jobs/one-request.ts", "-m", "openai/gpt-4o"],
    ...["--repeat", String(cases), "--endpoint", endpoint, "--max-cost", "1000"],
  ]);

/** A new project in which the peers are installed. */
function peerProject(): string {
  const folder = mkdtempSync(join(scratch, "peer-"));
  symlinkSync(resolve(PEER_MODULES as string), join(folder, "node_modules"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  return folder;
}

const evalite: Job = (cases, endpoint) => {
  const folder = peerProject();
  copyFileSync("bench/peers/capital.eval.mjs", join(folder, "capital.eval.ts"));
  const env = { CASES: String(cases), ENDPOINT: endpoint };
  return measure([PEER_NODE, "node_modules/.bin/evalite", "--hideTable", "--threshold", "100"], env, folder);
};

const promptfoo: Job = (cases, endpoint) => {
  const folder = peerProject();
  const config = {
    prompts: ["{{question}}"],
    providers: [{ id: "openai:chat:gpt-4o", config: { apiBaseUrl: endpoint, apiKey: "scripted" } }],
    defaultTest: { assert: [{ type: "regex", value: "\\bParis\\b" }] },
    tests: Array.from({ length: cases }, () => ({ vars: { question: "What is the capital of France?" } })),
  };
  writeFileSync(join(folder, "promptfooconfig.json"), JSON.stringify(config));
  const env = { HOME: folder, PROMPTFOO_DISABLE_TELEMETRY: "1", PROMPTFOO_DISABLE_UPDATE: "1" };
  const flags = ["--no-cache", "--no-table", "--no-progress-bar", "--max-concurrency", CONCURRENCY];
  return measure([PEER_NODE, "node_modules/.bin/promptfoo", "eval", ...flags], env, folder);
};

async function millisecondsOf(job: Job, cases: number, runs: number): Promise<number> {
  const { seconds, requests }: Served = await served(runs, ["Paris."], (endpoint) => job(cases, endpoint));
  if (requests !== cases) throw new Error(`${job.name} made ${requests} requests for ${cases} cases`);
  return seconds * 1000;
}

/** Many episodes of one request and one regex check each, timed as whole processes. */
export async function* oneRequestRows(wanted: (work: string) => boolean): AsyncGenerator<Row> {
  // promptfoo calls home even with its telemetry off.
  const hasOnlyLoopback = Object.values(networkInterfaces()).every((each) => each?.every(({ internal }) => internal));
  const peers = PEER_MODULES ? [evalite, ...(hasOnlyLoopback ? [promptfoo] : [])] : [];
  for (const cases of [1000, 10_000]) {
    const work = `${cases.toLocaleString("en")} one-request episodes, traces on disk`;
    if (!wanted(work)) continue;
    const runs = cases === 1000 ? 7 : 1;
    const row: Row = { work, unit: "ms", ours: await millisecondsOf(ours, cases, runs) };
    // At 10,000, evalite's cases pass its own time limit.
    const rivals = cases === 1000 ? peers : [];
    if (rivals.length === 0) yield row;
    for (const peer of rivals) {
      const target = peer === evalite ? { ratio: 2 } : undefined;
      yield { ...row, peer: { name: peer.name, figure: await millisecondsOf(peer, cases, runs) }, target };
    }
  }
}
