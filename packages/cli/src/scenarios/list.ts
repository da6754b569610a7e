import { BUILT_IN_SCENARIOS } from "@are-sim/scenarios";
import { formatTable, print } from "../terminal/output.ts";

export async function listScenarios(files: readonly string[] = []): Promise<void> {
  const rows = [...BUILT_IN_SCENARIOS].map(([id, { description }]) => [id, description]);
  for (const file of files) {
    const loaded = await (await import("./load-file.ts")).loadFile(file);
    rows.push(...loaded.map(({ source, scenario }) => [source.id, scenario.description ?? ""]));
  }
  print(formatTable([["Scenario", "Description"], ...rows]));
}
