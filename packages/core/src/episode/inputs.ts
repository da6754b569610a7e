import type * as z from "zod";
import { copyData } from "../copy-data.ts";
import { AreError, messageOf, SetupError } from "../errors.ts";
import { type Json, toJson } from "../json.ts";
import { describeIssues } from "../world/catalog.ts";
import { scenarioId } from "./registry.ts";
import type { CaptureContext, ScenarioClass } from "./scenario.ts";

/** The names of a scenario's parameters, or `undefined` if its schema leaves them open. */
export function paramNames({ paramsSchema }: ScenarioClass): string[] | undefined {
  if (!paramsSchema) return [];
  const { shape, catchall } = paramsSchema.def as Partial<z.ZodObject["def"]>;
  return shape && !catchall ? Object.keys(shape) : undefined;
}

/** Checks parameters and fills in their defaults. A misspelt one is refused, since ignoring it would change the result. */
export function parseParams(scenario: ScenarioClass, given: Record<string, unknown> = {}): unknown {
  for (const name in given) {
    const known = paramNames(scenario);
    if (!known || known.includes(name)) continue;
    throw new SetupError(`${scenarioId(scenario)} has no parameter "${name}"; it takes ${known.join(", ") || "none"}`);
  }
  const parsed = scenario.paramsSchema?.safeParse(given);
  if (parsed?.error)
    throw new SetupError(`wrong parameters for ${scenarioId(scenario)}: ${describeIssues(parsed.error)}`);
  // zod hands every caller the same objects inside a default, and an episode may change them.
  return parsed ? copyData(parsed.data) : {};
}

export async function captureInputs(scenario: ScenarioClass, params: unknown, context: CaptureContext): Promise<Json> {
  try {
    return toJson(await scenario.captureInputs?.(params as never, context));
  } catch (cause) {
    throw cause instanceof AreError ? cause : new SetupError(`${scenarioId(scenario)}: ${messageOf(cause)}`, { cause });
  }
}
