import { SetupError } from "../errors.ts";
import type { ScenarioClass } from "./scenario.ts";

const classById = new Map<string, ScenarioClass>();
const idByClass = new WeakMap<ScenarioClass, string>();

/** Gives a scenario the id by which `are-run -s` finds it. */
export function registerScenario(id: string): (scenario: ScenarioClass, context?: ClassDecoratorContext) => void {
  if (typeof id !== "string" || !id.trim()) throw new SetupError('a scenario needs an id: @registerScenario("my_id")');
  return (scenario) => {
    if (classById.has(id)) throw new SetupError(`two scenarios are registered as "${id}"`);
    classById.set(id, scenario);
    idByClass.set(scenario, id);
  };
}

export function registeredScenarios(): ReadonlyMap<string, ScenarioClass> {
  return classById;
}

/** Its registered id, or else the name of its class. */
export function scenarioId(scenario: ScenarioClass): string {
  return idByClass.get(scenario) ?? scenario.name;
}
