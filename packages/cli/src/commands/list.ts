import type { Flags } from "../arguments/flags.ts";
import { describeScenarios } from "../scenarios/describe.ts";
import { formatTable, print, reserveStdout } from "../terminal/output.ts";

export async function listScenarios({ scenarioFile = [], json }: Flags): Promise<void> {
  reserveStdout("for results");
  const scenarios = Array.from(await describeScenarios(scenarioFile), ([id, { description }]) => ({ id, description }));
  if (json) print(JSON.stringify({ version: 1, scenarios }, null, 2));
  else print(formatTable([["Scenario", "Description"], ...scenarios.map(({ id, description }) => [id, description])]));
}
