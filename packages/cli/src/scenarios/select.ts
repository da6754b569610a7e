import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { SetupError } from "@are-sim/core";
import type { LoadedScenario, ScenarioSource } from "@are-sim/runner";
import { BUILT_IN_SCENARIOS } from "@are-sim/scenarios";
import { VERSION } from "../version.ts";
import { findScenarioFiles, PROJECT_FOLDER, sourceOf } from "./discover.ts";
import { loadFile } from "./load-file.ts";

/** The scenarios that `-s` names, and all those of each file from which it names none. */
export async function selectScenarios(
  ids: readonly string[] = [],
  files: readonly string[] = [],
): Promise<LoadedScenario[]> {
  if (ids.length + files.length === 0)
    throw new SetupError("name a scenario with -s or --scenario-file; --list-scenarios shows them");
  const selected = new Map<string, LoadedScenario>();
  for (const file of files) {
    const all = await loadFile(file);
    if (all.length === 0)
      throw new SetupError(`${file} registers no scenario; put @registerScenario("an_id") on its class`);
    const named = all.filter(({ source }) => ids.includes(source.id));
    for (const loaded of named.length > 0 ? named : all) {
      const { id, file: path } = loaded.source;
      const other = selected.get(id)?.source.file ?? path;
      if (other !== path) throw new SetupError(`${other} and ${path} both hold the scenario "${id}"; run them apart`);
      selected.set(id, loaded);
    }
  }
  for (const id of ids) if (!selected.has(id)) selected.set(id, await loadSource({ id }));
  return [...selected.values()];
}

/** A stored file that is gone is looked for by its id, since projects move. */
export async function loadSource({ id, file }: ScenarioSource): Promise<LoadedScenario> {
  const builtIn = file === undefined && BUILT_IN_SCENARIOS.get(id);
  if (builtIn) return { source: { id }, scenario: await builtIn.load(), codeVersion: VERSION };

  const known: string[] = [];
  for (const candidate of file !== undefined && existsSync(file) ? [file] : likeliestFirst(findScenarioFiles(), id)) {
    const scenarios = await loadFile(candidate);
    const loaded = scenarios.find(({ source }) => source.id === id);
    if (loaded) return loaded;
    known.push(...scenarios.map(({ source }) => source.id));
  }
  if (file !== undefined) throw new SetupError(`${file} is gone, or no longer registers the scenario "${id}"`);
  throw new SetupError(
    `there is no scenario "${id}" in ${resolve(PROJECT_FOLDER)}, in a package or built in; there are ${[...known, ...BUILT_IN_SCENARIOS.keys()].join(", ")}`,
  );
}

/** So that a file is seldom run, or its mistakes met, on the way to another. */
function likeliestFirst(files: readonly string[], id: string): string[] {
  const naming = files.filter((file) => [..."\"'`"].some((quote) => sourceOf(file).includes(quote + id + quote)));
  return [...new Set([...naming, ...files])];
}
