import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { jsonOrNothing } from "@are-sim/core";
import * as z from "zod";
import { type Backend, SANDBOX_PATH, THROWAWAY_MOUNT, WORKSPACE_MOUNT } from "./backend.ts";
import type { SandboxLimits } from "./limits.ts";
import { lastWords } from "./query.ts";
import type { Workspace } from "./workspace.ts";

/** For starting and tidying up, on top of the job's own time. */
const GRACE_SECONDS = 30;

export const NO_OP = ["bash", "-c", ":"];

export interface SandboxJob {
  argv: string[];
  /** Written to the writable folder first, by name. */
  files?: Record<string, string>;
  seconds: number;
  limits: SandboxLimits;
  workspace?: Workspace;
  /** Also tidy what changed in the workspace from this time on, in seconds since 1970. */
  tidySince?: number;
}

export interface Outcome {
  /** Null if it was stopped. As in a shell, 128 + n means signal n. */
  exit_code: number | null;
  stdout: string;
  stderr: string;
  /** Which limit stopped it. */
  stopped?: string;
  /** What was removed or moved in the workspace afterwards. */
  tidied?: string[];
}

const Report = z.union([
  z.object({ refused: z.string() }),
  z.object({
    exit_code: z.number().nullable(),
    stdout: z.string(),
    stderr: z.string(),
    stopped: z.string().optional(),
    tidied: z.array(z.string()).optional(),
  }),
]);

function readReport(text: string): z.output<typeof Report> | undefined {
  return Report.safeParse(jsonOrNothing(text)).data;
}

/** Runs one job in a fresh sandbox, and returns once that sandbox is gone. */
export async function runJob(backend: Backend, job: SandboxJob, signal?: AbortSignal): Promise<Outcome> {
  signal?.throwIfAborted();
  const { workspace, ...request } = job;
  const startedAt = Date.now() / 1000;
  const supervisor = readFileSync(new URL("supervisor.py", import.meta.url), "utf8");
  const launch = backend.launch(["python3", "-I", "-S", "-c", supervisor], job.limits, workspace);
  const [program, ...args] = launch.argv;
  // Not a ContainedProcess: killing an engine's client leaves its container running, and would cut the tidying short.
  // The supervisor ends the sandbox when its stdin closes, which even SIGKILL of this process brings about.
  const child = spawn(program, args, { env: launch.env, cwd: "/", detached: true });
  const hangUp = (): void => void child.stdin.end();
  signal?.addEventListener("abort", hangUp);

  let stdout = "";
  let stderr = "";
  // JSON spells a byte in six characters at most, and there are two streams.
  const longestReport = 12 * job.limits.outputBytes + 100_000;
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    if (stdout.length < longestReport) stdout += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-2000);
  });
  // A sandbox that fails to start is reported by what it printed, not by a broken pipe.
  child.stdin.on("error", () => {});
  const deadline = job.seconds + GRACE_SECONDS;
  const folder = workspace ? WORKSPACE_MOUNT : THROWAWAY_MOUNT;
  const setting = { folder, kept: Boolean(workspace), caps: backend.caps, path: SANDBOX_PATH, deadline };
  child.stdin.write(`${JSON.stringify({ files: {}, ...request, ...setting })}\n`);

  try {
    await once(child, "close", { signal: AbortSignal.timeout(deadline * 1000) });
  } catch (error) {
    if ((error as Error).name !== "AbortError") throw error;
    stderr = `no answer in ${deadline} s`;
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
  } finally {
    signal?.removeEventListener("abort", hangUp);
    hangUp();
  }

  const report = readReport(stdout);
  if (!report) {
    await launch.forceRemove?.().catch(() => {});
    // A job can bring its supervisor down, by starving it for one. That must not get it out of the tidying.
    if (workspace && !job.tidySince)
      await runJob(backend, { ...job, argv: NO_OP, seconds: 15, tidySince: startedAt }).catch(() => {});
    throw new Error(`The sandbox failed: ${lastWords(stderr) || "it ended without a report"}`);
  }
  if ("refused" in report) throw new Error(report.refused);
  return report;
}
