import { BUILT_IN_SCENARIOS } from "@are-sim/scenarios";
import { printWarning } from "../terminal/output.ts";
import { findScenarioFiles } from "./discover.ts";

export interface Described {
  description: string;
  /** Absent for a built-in scenario. */
  file?: string;
}

/** By id: the built-in scenarios, the project's, and those of `files`. */
export async function describeScenarios(files: readonly string[]): Promise<Map<string, Described>> {
  const described = new Map<string, Described>(
    [...BUILT_IN_SCENARIOS].map(([id, { description }]) => [id, { description }]),
  );
  for (const file of [...findScenarioFiles(), ...files]) {
    const { loadFile } = await import("./load-file.ts");
    const loaded = await loadFile(file).catch((error: Error) => {
      // One broken file in the project must not hide the rest.
      if (files.includes(file)) throw error;
      printWarning(error.message);
      return [];
    });
    for (const { source, scenario } of loaded)
      described.set(source.id, { description: scenario.description ?? "", file });
  }
  return described;
}
