import { type Env, ScratchFolder } from "@are-sim/agents";
import { ContainedProcess } from "@are-sim/agents/process";

export interface ProgramResult {
  started: boolean;
  code: number | null;
  stdout: string;
  /** The end of it, or why the program could not start. */
  stderr: string;
  stoppedFor?: "time" | "output" | "close";
}

interface ProgramOptions {
  env: Env;
  cwd?: string;
  input?: string;
  timeoutMs: number;
  maxOutput: number;
  signal: AbortSignal;
}

/** Runs a program within limits, and leaves none of its process group behind. */
export async function runProgram(program: string, args: string[], options: ProgramOptions): Promise<ProgramResult> {
  const { env, cwd, input, timeoutMs, maxOutput, signal } = options;
  if (signal.aborted) throw new Error("The task has ended.");
  const scratch = new ScratchFolder();
  const running = new ContainedProcess(program, args, { env, cwd: cwd ?? scratch.path, scratch });
  let stdout = "";
  let stoppedFor: ProgramResult["stoppedFor"];
  const stop = (reason: typeof stoppedFor): void => {
    if (stoppedFor) return;
    stoppedFor = reason;
    void running.stop("SIGTERM");
  };
  const onAbort = (): void => stop("close");
  const timer = setTimeout(stop, timeoutMs, "time");
  signal.addEventListener("abort", onAbort);
  running.child.stdout.setEncoding("utf8").on("data", (text: string) => {
    if (stdout.length + text.length > maxOutput) stop("output");
    stdout += text.slice(0, maxOutput - stdout.length);
  });
  running.child.stdin.end(input);
  const { code, stderr } = await running.exit;
  clearTimeout(timer);
  signal.removeEventListener("abort", onAbort);
  return { started: running.child.pid !== undefined, code, stdout, stderr, stoppedFor };
}
