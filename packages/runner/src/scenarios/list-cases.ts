import { captureInputs, IncompleteError, type JsonObject, parseParams, SetupError } from "@are-sim/core";
import { sealInputs } from "../seal-inputs.ts";
import type { ListContext, ListedCase } from "../source.ts";
import { withinLimit } from "../within-limit.ts";
import { type Candidate, type CaseChoice, candidatesOf } from "./candidates.ts";
import { CaseFilter } from "./case-filter.ts";
import { identityOf, type LoadedScenario } from "./loaded-scenario.ts";

/** The chosen cases of some scenarios, one at a time, each with its parameters checked and its inputs captured. */
export async function* listCases(
  scenarios: readonly LoadedScenario[],
  choice: CaseChoice,
  context: ListContext,
): AsyncGenerator<ListedCase> {
  const filter = new CaseFilter(choice);
  const brought = new Set<string | null>();
  for (const loaded of scenarios) {
    for await (const candidate of candidatesOf(loaded, scenarios, choice, context)) {
      const { id, tags, params } = candidate;
      let sealed: Promise<Pick<ListedCase, "captured" | "inputs">> | undefined;
      const capture = (): NonNullable<typeof sealed> => (sealed ??= captureFor(loaded, params, context));
      try {
        if (!(await filter.takes(loaded, candidate, async () => (await capture()).captured, context))) continue;
        const { captured = null, inputs } = await capture();
        const identity = identityOf(loaded, params, captured, id);
        yield { ...identity, id, tags, params, inputs, captured: brought.has(inputs) ? undefined : captured };
        if (choice.isFirstOnly) return;
        brought.add(inputs);
      } catch (error) {
        throw inRow(error, candidate);
      }
    }
  }
  filter.requireMatches();
}

async function captureFor(
  { id, scenario }: LoadedScenario,
  params: JsonObject,
  context: ListContext,
): Promise<Pick<ListedCase, "captured" | "inputs">> {
  if (!scenario.captureInputs) return { captured: null, inputs: null };
  const raw = await withinLimit(context, () => captureInputs(scenario, parseParams(scenario, params), context)).catch(
    (error) => {
      throw error instanceof IncompleteError
        ? new IncompleteError(`${id}: captureInputs() did not end: ${error.message}`)
        : error;
    },
  );
  const sealed = sealInputs(raw, context.redact);
  if (sealed.captured !== raw)
    context.warn(`the inputs of ${id} hold a key or token of this environment, which is replaced by [redacted]`);
  return sealed;
}

function inRow(error: unknown, { row }: Candidate): unknown {
  return row && error instanceof SetupError ? new SetupError(`${row.place}: ${error.message}`) : error;
}
