import { createRedactor, type RunContext } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { interruptSignal } from "./interrupt.ts";
import { requireWritableExports } from "./outcome.ts";
import { hideSecrets, printWarning, reserveStdout } from "./output.ts";
import { progressObserver } from "./progress.ts";

/** Readies the terminal for a command that runs episodes. */
export function runContext(flags: Flags, signal = interruptSignal(), progress = progressObserver()): RunContext {
  const { json, logLevel = "" } = flags;
  requireWritableExports(flags);
  if (json) reserveStdout("for results");
  hideSecrets(createRedactor(process.env));
  const isQuiet = /^(warning|error|critical)$/i.test(logLevel);
  return { observer: isQuiet ? { onWarning: printWarning } : progress, signal, env: process.env };
}

/** For a command that can hand its episodes to workers. */
export async function withExecutor(flags: Flags, context: RunContext): Promise<RunContext> {
  if (flags.redis === undefined) return context;
  return (await import("../workers/submit.ts")).throughRedis(flags.redis, flags, context);
}
