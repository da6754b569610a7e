import { SetupError } from "../errors.ts";
import type { ScenarioClass } from "./scenario.ts";

const classById = new Map<string, ScenarioClass>();
const idByClass = new WeakMap<ScenarioClass, string>();
const registrations = new WeakMap<ScenarioClass, Error>();

/** Gives a scenario the id by which `are-run -s` finds it. */
export function registerScenario(id: string): (scenario: ScenarioClass, context?: ClassDecoratorContext) => void {
  if (typeof id !== "string" || !id.trim()) throw new SetupError('a scenario needs an id: @registerScenario("my_id")');
  const registration = new Error("registered here");
  return (scenario) => {
    if (classById.has(id)) throw new SetupError(`two scenarios are registered as "${id}"`);
    classById.set(id, scenario);
    idByClass.set(scenario, id);
    registrations.set(scenario, registration);
  };
}

export function registeredScenarios(): ReadonlyMap<string, ScenarioClass> {
  return classById;
}

/** An error whose stack shows where `registerScenario` was called for it. */
export function registrationOf(scenario: ScenarioClass): Error | undefined {
  return registrations.get(scenario);
}

/** Its registered id, or else the name of its class. */
export function scenarioId(scenario: ScenarioClass): string {
  return idByClass.get(scenario) ?? scenario.name;
}
