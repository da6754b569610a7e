import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";

export const scratch = mkdtempSync(join(tmpdir(), "are-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export interface Measurement {
  /** Of the whole process. */
  seconds: number;
  exitCode: number | null;
  /** What the process said of itself, in lines of JSON. `rss_mb` adds up its own and its children's. */
  reported: Record<string, number>;
}

export type Command = readonly [program: string, ...args: string[]];

export async function measure(
  [program, ...args]: Command,
  env: NodeJS.ProcessEnv = {},
  cwd?: string,
): Promise<Measurement> {
  const started = performance.now();
  const child = spawn(program, args, {
    cwd,
    env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [stdout, stderr, [exitCode]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  const seconds = (performance.now() - started) / 1000;
  const lines = `${stdout}\n${stderr}`.split("\n").filter((line) => /^\{".*\}$/.test(line));
  if (exitCode !== 0 && lines.length === 0)
    throw new Error(`${program} ${args.join(" ")} failed:\n${stderr.slice(-2000)}`);
  const reports: Measurement["reported"][] = lines.map((line) => JSON.parse(line));
  const rss_mb = reports.reduce((sum, report) => sum + (report.rss_mb ?? 0), 0);
  return { seconds, exitCode, reported: Object.assign({}, ...reports, { rss_mb }) };
}

/** The sample whose time is the median. */
export async function medianOf<Sample extends { seconds: number }>(
  runs: number,
  sample: () => Promise<Sample>,
): Promise<Sample> {
  const samples: Sample[] = [];
  for (let run = 0; run < runs; run++) samples.push(await sample());
  return samples.sort((a, b) => a.seconds - b.seconds)[Math.floor(runs / 2)] as Sample;
}

/** One line of the table. Lower figures are better. */
export interface Row {
  work: string;
  unit: "ms" | "MB" | "KB" | "requests";
  ours: number;
  peer?: { name: string; figure: number | string };
  /** How many times better than the peer it should be, or a figure to stay under. */
  target?: { ratio: number } | { atMost: number };
}
