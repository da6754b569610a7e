import { caseIdOf, type EpisodeRow, type RunFolder, type RunPlan, type Source, subjectLabel } from "@are-sim/runner";
import { BUILT_IN_SCENARIOS } from "@are-sim/scenarios";

/** What the run's built-in scenarios make of all their episodes. */
export function builtInOverviews(
  rows: Iterable<EpisodeRow>,
  { cases }: RunPlan,
  folder: RunFolder,
): ReturnType<NonNullable<Source["overviews"]>> {
  return [...BUILT_IN_SCENARIOS].flatMap(([id, { overviews }]) => {
    const own = overviews ? cases.filter(({ scenario, file }) => scenario === id && file === undefined) : [];
    if (!overviews || own.length === 0) return [];
    const inputsOfCase = new Map(own.map((each) => [caseIdOf(each), each.inputs]));
    function* episodes(): Generator<{ subject: string; inputs: string; params: object; details: unknown }> {
      for (const row of rows) {
        const inputs = row.scenario === id && inputsOfCase.get(row.case);
        if (inputs) yield { subject: subjectLabel(row), inputs, params: row.params, details: row.details };
      }
    }
    return overviews(episodes(), folder.inputsReader());
  });
}
