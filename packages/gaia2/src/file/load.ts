import { realpathSync } from "node:fs";
import { SetupError } from "@are-sim/core";
import type { LoadedScenario } from "@are-sim/runner";
import { parseAreFile, readHashedAreText } from "./read.ts";
import { type ScenarioOptions, scenarioOf } from "./scenario.ts";

/** The scenario in one of ARE's files. A mistake in its events is a SetupError that names the file and the event. */
export async function loadAreScenario(path: string, options: ScenarioOptions = {}): Promise<LoadedScenario> {
  const { text, sha256 } = readHashedAreText(path);
  const file = parseAreFile(text, path);
  try {
    return {
      id: file.metadata.definition.scenario_id,
      file: realpathSync(path),
      scenario: scenarioOf(file, options),
      code: sha256,
      isData: true,
    };
  } catch (cause) {
    throw cause instanceof SetupError ? new SetupError(`${path}: ${cause.message}`, { cause }) : cause;
  }
}
