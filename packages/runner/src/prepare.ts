import { hash } from "node:crypto";
import {
  captureInputs,
  type Json,
  type JsonObject,
  paramNames,
  parseParams,
  type ScenarioClass,
  toJson,
} from "@are-sim/core";
import type { Case, ScenarioSource } from "./plan.ts";
import type { Redact } from "./redact.ts";

export interface LoadedScenario {
  source: ScenarioSource;
  scenario: ScenarioClass;
  /** Changes when the scenario's code does. */
  codeVersion: string;
}

/** Turns a stored source back into its scenario. */
export type ScenarioLoader = (source: ScenarioSource) => Promise<LoadedScenario>;

/** A case with all that its episodes need in memory. */
export interface PreparedCase {
  testCase: Case;
  scenario: ScenarioClass;
  inputs: Json;
  /** The inputs as they are stored. */
  inputsText?: string;
}

/** Checks the parameters and reads the host, once for each scenario and set of parameters. */
export async function prepareCases(
  scenarios: readonly LoadedScenario[],
  paramSets: readonly JsonObject[],
  context: { redact: Redact; warn(message: string): void },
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

      const captured = await captureInputs(scenario, parseParams(scenario, params), context);
      const rawText = JSON.stringify(captured);
      const inputsText = context.redact(rawText);
      const inputs = inputsText === rawText ? captured : JSON.parse(inputsText);
      const inputsHash = inputs === null ? null : hash("sha256", inputsText);
      const testCase = { source, params, inputs: inputsHash, fingerprint: fingerprintOf(loaded, params, inputs) };
      prepared.set(key, { testCase, scenario, inputs, inputsText });
    }
  }
  return [...prepared.values()];
}

/** Equal for two episodes exactly when they were set the same task. */
export function fingerprintOf(
  { source, scenario, codeVersion }: LoadedScenario,
  params: JsonObject,
  inputs: Json,
): string {
  const identity = scenario.identifyInputs ? scenario.identifyInputs(inputs as never) : inputs;
  return hash(
    "sha256",
    JSON.stringify([source.id, codeVersion, toJson(parseParams(scenario, params)), identity], sortKeys),
  );
}

function sortKeys(_key: string, value: unknown): unknown {
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value as object).sort(([a], [b]) => (a < b ? -1 : 1)));
}
