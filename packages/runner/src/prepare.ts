import { hash } from "node:crypto";
import type { Redact } from "@are-sim/agents";
import {
  captureInputs,
  IncompleteError,
  type Json,
  type JsonObject,
  paramNames,
  parseParams,
  type ScenarioClass,
  toJson,
} from "@are-sim/core";
import type { RunFolder } from "./folder/run-folder.ts";
import { withinLimit } from "./loops/guard.ts";
import type { Case, ScenarioSource } from "./plan.ts";
import { sortKeys } from "./sort-keys.ts";

export interface LoadedScenario {
  source: ScenarioSource;
  scenario: ScenarioClass;
  /** Changes when the scenario's code does. */
  codeVersion: string;
  /** Another `codeVersion` that a stored run may have for the same code. */
  codeAlias?: string;
}

/** Turns a stored source back into its scenario. */
export type ScenarioLoader = (source: ScenarioSource) => Promise<LoadedScenario>;

/** A case with all that its episodes need in memory. */
export interface PreparedCase {
  testCase: Case;
  scenario: ScenarioClass;
  inputs: Json;
}

/** Checks the parameters and reads the host, once for each scenario and set of parameters. */
export async function prepareCases(
  scenarios: readonly LoadedScenario[],
  paramSets: readonly JsonObject[],
  context: { redact: Redact; warn(message: string): void; signal?: AbortSignal; timeoutSeconds?: number },
): Promise<PreparedCase[]> {
  const takes = (scenario: ScenarioClass, name: string): boolean => paramNames(scenario)?.includes(name) ?? true;
  const prepared = new Map<string, PreparedCase>();
  for (const loaded of scenarios) {
    const { source, scenario } = loaded;
    for (const given of paramSets) {
      // Several scenarios share one --kwargs: each gets its own, and a name that none takes is refused.
      const isMine = (name: string): boolean =>
        takes(scenario, name) || !scenarios.some((other) => takes(other.scenario, name));
      const params = Object.fromEntries(Object.entries(given).filter(([name]) => isMine(name)));
      const key = JSON.stringify([source.id, params]);
      if (prepared.has(key)) continue;

      const captured = await withinLimit(context, () =>
        captureInputs(scenario, parseParams(scenario, params), context),
      ).catch((error) => {
        throw error instanceof IncompleteError
          ? new IncompleteError(`${source.id}: captureInputs() did not end: ${error.message}`)
          : error;
      });
      const { inputs, key: inputsHash } = sealInputs(captured, context.redact);
      if (inputs !== captured)
        context.warn(
          `the inputs of ${source.id} hold a key or token of this environment, which is replaced by [redacted]`,
        );
      const testCase = { source, params, inputs: inputsHash, ...fingerprintsOf(loaded, params, inputs) };
      prepared.set(key, { testCase, scenario, inputs });
    }
  }
  return [...prepared.values()];
}

/** Captured inputs as they will be stored, with no secret, and the hash under which they will be. */
export function sealInputs(captured: Json, redact: Redact): { inputs: Json; key: string | null } {
  const rawText = JSON.stringify(captured);
  const text = redact(rawText);
  return {
    inputs: text === rawText ? captured : JSON.parse(text),
    key: captured === null ? null : hash("sha256", text),
  };
}

/** The cases of a stored run, on its stored inputs and with today's code. Their fingerprints are today's too. */
export async function restoreCases(
  stored: readonly Case[],
  load: ScenarioLoader,
  folder: RunFolder,
): Promise<PreparedCase[]> {
  const cases: PreparedCase[] = [];
  for (const { source, params, inputs: key, fingerprint: was } of stored) {
    const loaded = await load(source);
    const inputs = folder.readInputs(key);
    const today = fingerprintsOf(loaded, params, inputs);
    const testCase = {
      source: loaded.source,
      params,
      inputs: key,
      ...(was === today.alias ? { fingerprint: was } : today),
    };
    cases.push({ testCase, scenario: loaded.scenario, inputs });
  }
  return cases;
}

function fingerprintsOf(loaded: LoadedScenario, params: JsonObject, inputs: Json): Pick<Case, "fingerprint" | "alias"> {
  const { codeAlias } = loaded;
  return {
    fingerprint: fingerprintOf(loaded, params, inputs),
    alias: codeAlias && fingerprintOf({ ...loaded, codeVersion: codeAlias }, params, inputs),
  };
}

/** Equal for two episodes exactly when they were set the same task. */
function fingerprintOf({ source, scenario, codeVersion }: LoadedScenario, params: JsonObject, inputs: Json): string {
  const parsed = parseParams(scenario, params);
  const identity = [
    scenario.identifyParams?.(parsed as never) ?? parsed,
    scenario.identifyInputs?.(inputs as never) ?? inputs,
  ];
  return hash("sha256", JSON.stringify([source.id, codeVersion, toJson(identity)], sortKeys));
}
