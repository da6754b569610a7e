import { execFile } from "node:child_process";
import type { Env } from "@are-sim/agents";

const TIMEOUT_SECONDS = 15;

/** The end of what a program wrote, on one line. */
export const lastWords = (text: string): string => text.trim().replace(/\s+/g, " ").slice(-400);

/** Asks a backend's own program a question, and returns its stdout. */
export function query(program: string, args: readonly string[], env: Env): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(
      program,
      args,
      { env, timeout: TIMEOUT_SECONDS * 1000, killSignal: "SIGKILL" },
      (error, stdout, stderr) => {
        if (!error) resolve(stdout);
        else if (error.code === "ENOENT") reject(new Error("not installed"));
        else if (error.killed) reject(new Error(`no answer in ${TIMEOUT_SECONDS} s`));
        else reject(new Error(lastWords(stderr || error.message)));
      },
    );
  });
}
