import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { type ServerScript, startModelServer } from "../test-support/model-server.ts";
import { type Measurement, measure, medianOf, scratch } from "./measure.ts";

/** Times the built `are-run`, which must pass. */
export async function areRun(args: string[], env: Record<string, string> = {}): Promise<Measurement> {
  const output = ["--output_dir", mkdtempSync(join(scratch, "run-"))];
  const measured = await measure(
    [process.execPath, "-r", "./bench/report-memory.cjs", "bin/are-run.js", ...args, ...output],
    env,
  );
  if (measured.exitCode !== 0) throw new Error(`are-run ${args.join(" ")} exited ${measured.exitCode}`);
  return measured;
}

export type Served = Measurement & { requests: number; kilobytes: number };

/** The median of several runs, each against a scripted model of its own. */
export function served(
  runs: number,
  script: ServerScript,
  run: (endpoint: string) => Promise<Measurement>,
): Promise<Served> {
  return medianOf(runs, async () => {
    const server = await startModelServer(script);
    const measured = await run(server.url).finally(server.close);
    const bytes = server.requests.reduce((sum, { raw }) => sum + Buffer.byteLength(raw), 0);
    return { ...measured, requests: server.requests.length, kilobytes: bytes / 1000 };
  });
}
