import { type ClientAgent, httpClientAgent, stdioClientAgent } from "@are-sim/agents/mcp-client";
import { SetupError } from "@are-sim/core";
import { startRun } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { settingsOf } from "../arguments/settings.ts";
import { selectScenarios } from "../scenarios/select.ts";
import { interruptSignal } from "../terminal/interrupt.ts";
import { showOutcome } from "../terminal/outcome.ts";
import { printProgress, reserveStdout } from "../terminal/output.ts";
import { runContext } from "../terminal/run-context.ts";

export async function serveMcp(flags: Flags): Promise<void> {
  if (!flags.http) reserveStdout("for the protocol");
  const scenarios = await selectScenarios(flags.scenarioId, flags.scenarioFile);
  if (scenarios.length > 1)
    throw new SetupError(
      `are mcp serves one scenario; pick one with -s: ${scenarios.map(({ source }) => source.id).join(", ")}`,
    );

  const client = flags.http ? listen(flags) : stdioClientAgent();
  // A signal is how many stdio clients say that they are done.
  const signal = interruptSignal(flags.http ? undefined : client.end);
  const request = {
    scenarios,
    paramSets: [flags.kwargs ?? {}],
    settings: settingsOf({ ...flags, agent: ["mcp"] }),
    outputDir: flags.output_dir,
    subject: { agent: client.agent, subject: "an MCP client", useStrategy: false },
  };
  await showOutcome(await startRun(request, runContext(flags, signal)), flags, { canResume: false });
  if (!signal.aborted) await client.close();
}

function listen({ host, port, token }: Flags): ClientAgent {
  return httpClientAgent({ host, port, token: token ? process.env.ARE_MCP_TOKEN || undefined : null }, ({ url }) => {
    printProgress(`Listening on ${url}`);
  });
}
