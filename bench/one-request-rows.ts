import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join, resolve } from "node:path";
import { areRun, type Served, served } from "./are-run.ts";
import { type Measurement, measure, type Row, scratch } from "./measure.ts";

const { PEER_MODULES, PEER_NODE = process.execPath } = process.env;
/** are-sim's default, which promptfoo is given too. evalite keeps its own. */
const CONCURRENCY = "8";
const RUNS = 7;

type Job = (cases: number, endpoint: string) => Promise<Measurement>;

function oursOn(node: string): Job {
  return (cases, endpoint) => {
    const job = ["--scenario-file", "bench/jobs/one-request.ts", "-m", "openai/gpt-4o", "--repeat", String(cases)];
    return areRun([...job, "--endpoint", endpoint, "--max-cost", "1000"], {}, [node]);
  };
}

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
  if (requests !== cases) throw new Error(`${job.name || "are-sim"} made ${requests} requests for ${cases} cases`);
  return seconds * 1000;
}

/** Many episodes of one request and one regex check each, timed as whole processes. */
export async function* oneRequestRows(wanted: (work: string) => boolean): AsyncGenerator<Row> {
  // promptfoo calls home even with its telemetry off.
  const hasOnlyLoopback = Object.values(networkInterfaces()).every((each) => each?.every(({ internal }) => internal));
  const candidates = PEER_MODULES ? [evalite, ...(hasOnlyLoopback ? [promptfoo] : [])] : [];
  const peers = candidates.filter(({ name }) => existsSync(join(PEER_MODULES as string, name)));
  const work = "1,000 one-request episodes, traces on disk";
  if (wanted(work)) {
    const rivals: Pick<Row, "peer" | "target">[] = peers.length > 0 ? [] : [{}];
    for (const peer of peers) {
      const target = peer === evalite ? { ratio: 2 } : undefined;
      rivals.push({ peer: { name: peer.name, figure: await millisecondsOf(peer, 1000, RUNS) }, target });
    }
    // The peers need a newer Node than are-sim does, and Node's version is a good part of the time.
    for (const node of new Set([process.execPath, PEER_NODE])) {
      const version = execFileSync(node, ["-p", "parseInt(process.versions.node) + ''"], { encoding: "utf8" }).trim();
      const ours = await millisecondsOf(oursOn(node), 1000, RUNS);
      for (const rival of rivals) yield { work: `${work}, on Node ${version}`, unit: "ms", ours, ...rival };
    }
  }
  // At 10,000, evalite's cases pass its own time limit.
  const large = "10,000 one-request episodes, traces on disk";
  if (wanted(large)) yield { work: large, unit: "ms", ours: await millisecondsOf(oursOn(process.execPath), 10_000, 1) };
}
