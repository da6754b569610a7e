import type { Flags } from "../arguments/flags.ts";
import { describeScenarios } from "../scenarios/describe.ts";
import { formatTable, print, printJson, reserveStdout } from "../terminal/output.ts";

export async function listScenarios({ scenarioFile = [], json }: Flags): Promise<void> {
  reserveStdout("for results");
  const scenarios = Array.from(await describeScenarios(scenarioFile), ([id, { description }]) => ({ id, description }));
  if (json) printJson({ version: 1, scenarios });
  else print(formatTable([["Scenario", "Description"], ...scenarios.map(({ id, description }) => [id, description])]));
}
