import { readFile } from "node:fs/promises";
import { SetupError } from "@are-sim/core";
import { assembleCast, isAreFile, type LoadedScenario, type RunParts } from "@are-sim/runner";
import type { OpenStage, Shipment } from "@are-sim/runner/redis";
import { BUILT_IN_SCENARIOS } from "@are-sim/scenarios";
import { loadSource } from "../scenarios/select.ts";

/** The version of each scenario's code, by id. One of ARE's files is data, and is sent under that hash. */
type Needs = Record<string, { codeVersion: string; isData: boolean }>;

const areFiles = (): Promise<typeof import("@are-sim/gaia2/file")> => import("@are-sim/gaia2/file");

export async function scenarioShipment({ cases }: RunParts): Promise<Shipment> {
  const versions = new Map<string, Needs[string]>();
  for (const { source } of cases.map(({ testCase }) => testCase)) {
    if (!versions.has(source.id))
      versions.set(source.id, { codeVersion: (await loadSource(source)).codeVersion, isData: isAreFile(source.file) });
  }
  const inputsByCase = new Map(cases.map(({ testCase, inputs }) => [testCase.fingerprint, inputs]));
  return {
    needs: Object.fromEntries(versions),
    async pack({ source: { id, file }, fingerprint, inputs: key }, send) {
      const inputs = inputsByCase.get(fingerprint);
      if (isAreFile(file)) {
        const { readAreText, sendContents } = await areFiles();
        await send(versions.get(id)?.codeVersion as string, () => readAreText(file));
        return sendContents((inputs ?? {}) as Parameters<typeof sendContents>[0], send);
      }
      if (key !== null) await send(key, () => JSON.stringify(inputs));
      return null;
    },
  };
}

/** A run's scenarios are looked for by id, among the built-in ones and `own`, and never at a path that it names. */
export function scenarioStage(own: readonly LoadedScenario[]): OpenStage {
  return async ({ plan, needs }, { fetch, env }) => {
    const wanted = new Map(Object.entries(needs as Needs));
    const found = new Map<string, LoadedScenario>();
    const lacks = new Map<string, string>();
    for (const [id, { codeVersion, isData }] of wanted) {
      if (isData) continue;
      const builtIn = BUILT_IN_SCENARIOS.has(id) ? [await loadSource({ id })] : [];
      const named = [...own.filter(({ source }) => source.id === id), ...builtIn];
      const same = named.find((loaded) => loaded.codeVersion === codeVersion);
      if (same) found.set(id, same);
      else if (named.length > 0) lacks.set(id, `its code for the scenario "${id}" differs from the run's`);
      else lacks.set(id, `it has no scenario "${id}"; start it with that --scenario-file`);
    }
    if (lacks.size === wanted.size) throw new SetupError([...lacks.values()][0] as string);
    return {
      lacks: Object.fromEntries(lacks),
      cast: await assembleCast(plan, env),
      async prepare({ spec: { source, inputs: key }, cargo }) {
        const loaded = found.get(source.id);
        if (loaded) {
          const inputs = key === null ? null : JSON.parse(await readFile(await fetch(key), "utf8"));
          return { scenario: loaded.scenario, inputs, file: loaded.source.file };
        }
        const { loadAreScenario, fetchContents } = await areFiles();
        const file = await fetch(wanted.get(source.id)?.codeVersion as string);
        const inputs = await fetchContents(cargo as Record<string, string>, fetch);
        return { scenario: (await loadAreScenario(file)).scenario, inputs, file };
      },
    };
  };
}
