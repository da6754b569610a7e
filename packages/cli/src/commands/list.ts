import { BUILT_IN_SCENARIOS } from "@are-sim/scenarios";
import type { Flags } from "../arguments/flags.ts";
import { findScenarioFiles } from "../scenarios/discover.ts";
import { formatTable, print, printWarning, reserveStdout } from "../terminal/output.ts";

export async function listScenarios({ scenarioFile = [], json }: Flags): Promise<void> {
  reserveStdout("for results");
  const descriptions = new Map([...BUILT_IN_SCENARIOS].map(([id, { description }]) => [id, description]));
  for (const file of [...scenarioFile, ...findScenarioFiles()]) {
    const { loadFile } = await import("../scenarios/load-file.ts");
    const loaded = await loadFile(file).catch((error: Error) => {
      // One broken file in the project must not hide the rest.
      if (scenarioFile.includes(file)) throw error;
      printWarning(error.message);
      return [];
    });
    for (const { source, scenario } of loaded) descriptions.set(source.id, scenario.description ?? "");
  }
  if (json)
    print(
      JSON.stringify(
        { version: 1, scenarios: Array.from(descriptions, ([id, description]) => ({ id, description })) },
        null,
        2,
      ),
    );
  else print(formatTable([["Scenario", "Description"], ...descriptions]));
}
