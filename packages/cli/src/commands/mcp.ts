import { once } from "node:events";
import { SetupError, toJson } from "@are-sim/core";
import { type ListedCase, type Source, startRun } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { settingsOf } from "../arguments/settings.ts";
import { runContext } from "../host/context.ts";
import type { McpMessage, McpOptions } from "../host/mcp-guest.ts";
import { choose } from "../scenarios/choose.ts";
import { commandScenarios } from "../scenarios/scenario-source.ts";
import { interruptSignal } from "../terminal/interrupt.ts";
import { showOutcome } from "../terminal/outcome.ts";
import { printProgress, reserveStdout } from "../terminal/output.ts";

export async function serveMcp(flags: Flags): Promise<void> {
  const { http, host, port, token } = flags;
  if (!http) reserveStdout("for the protocol");
  let isServing = false;
  let hasEnded = false;
  // The first signal is how many stdio clients say that they are done.
  const signal = interruptSignal(() => {
    if (http || !isServing || hasEnded) return false;
    hasEnded = true;
    return context.line.emit("toGuest", "end" satisfies McpMessage);
  });
  const context = runContext(flags, { signal });
  const closed = new Promise<void>((resolve) =>
    context.line.on("lost", resolve).on("fromGuest", (sent) => {
      const message = sent as McpMessage;
      if (message === "serving") isServing = true;
      else if (message === "closed") resolve();
      else if (typeof message === "object") printProgress(`Listening on ${message.url}`);
    }),
  );

  const chosen = await choose(flags, context.perform);
  if (chosen.scenarios.length > 1)
    throw new SetupError(
      `are mcp serves one scenario; pick one with -s: ${chosen.scenarios.map(({ id }) => id).join(", ")}`,
    );
  const options = toJson({ http, host, port, token } satisfies McpOptions);
  const settings = settingsOf(flags, [{ name: "mcp", definition: { kind: "mcp", options } }]);
  const source = oneCaseOf(commandScenarios(context.perform, {}, chosen));
  await showOutcome(await startRun({ source, settings, outputDir: flags.outputDir }, context), flags, {
    canResume: false,
  });
  if (signal.aborted || !isServing) return;
  context.line.emit("toGuest", "close" satisfies McpMessage);
  await Promise.race([closed, once(signal, "abort")]);
}

function oneCaseOf(source: Source): Source {
  return {
    ...source,
    async *list(context) {
      const cases: ListedCase[] = [];
      for await (const listed of source.list(context)) cases.push(listed);
      if (cases.length > 1)
        throw new SetupError(`are mcp serves one case; pick one with --case, such as ${cases[0]?.id}`);
      yield* cases;
    },
  };
}
