import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { type ServerScript, startModelServer } from "../test-support/model-server.ts";
import { type Command, type Measurement, measure, medianOf, scratch } from "./measure.ts";

/** Times a built command, which must exit 0. `node` is what starts it. */
export async function timeBuilt(
  [bin, ...args]: readonly ["are" | "are-run", ...string[]],
  env: Record<string, string> = {},
  node: Command = [process.execPath],
): Promise<Measurement> {
  const measured = await measure([...node, "-r", "./bench/report-memory.cjs", `bin/${bin}.js`, ...args], env);
  if (measured.exitCode !== 0) throw new Error(`${bin} ${args.join(" ")} exited ${measured.exitCode}`);
  return measured;
}

export function areRun(args: string[], env?: Record<string, string>, node?: Command): Promise<Measurement> {
  return timeBuilt(["are-run", ...args, "--output-dir", mkdtempSync(join(scratch, "run-"))], env, node);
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
