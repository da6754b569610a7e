import { messageOf, parseParams, SetupError } from "@are-sim/core";
import { caseIdOf } from "../results.ts";
import type { ListContext } from "../source.ts";
import type { Candidate, CaseChoice } from "./candidates.ts";
import { globTest } from "./glob.ts";
import type { LoadedScenario } from "./loaded-scenario.ts";

const NAMES_SHOWN = 20;

/** Applies `--case` and `--tag`. One that matches nothing is refused, since a misspelling would quietly test less. */
export class CaseFilter {
  readonly #patterns: Map<string, (id: string) => boolean>;
  readonly #tags: readonly string[];
  readonly #isSearch: boolean;
  readonly #unmatchedPatterns: Set<string>;
  readonly #seenTags = new Set<string>();
  #isEmpty = true;

  constructor({ patterns = [], tags = [], isSearch = false }: CaseChoice) {
    this.#patterns = new Map(patterns.map((pattern) => [pattern, globTest(pattern)]));
    this.#unmatchedPatterns = new Set(patterns);
    this.#tags = tags;
    this.#isSearch = isSearch;
  }

  async takes(
    loaded: LoadedScenario,
    candidate: Candidate,
    capture: () => Promise<unknown>,
    { warn }: ListContext,
  ): Promise<boolean> {
    if (this.#patterns.size > 0) {
      const id = caseIdOf({ scenario: loaded.id, ...candidate });
      const matching = [...this.#patterns].filter(([, matches]) => matches(id) || matches(candidate.rowId ?? id));
      for (const [pattern] of matching) this.#unmatchedPatterns.delete(pattern);
      if (matching.length === 0) return false;
    }
    if (this.#tags.length > 0) {
      const own = await scenarioTagsOf(loaded, candidate, capture).catch((error) => {
        if (!this.#isSearch || candidate.row) throw error;
        warn(`${loaded.id} is left out, since its tags cannot be read: ${messageOf(error)}`);
        return [];
      });
      const tags = [...(candidate.tags ?? []), ...own];
      for (const tag of tags) this.#seenTags.add(tag);
      if (!tags.some((tag) => this.#tags.includes(tag))) return false;
    }
    this.#isEmpty = false;
    return true;
  }

  requireMatches(): void {
    const [pattern] = this.#unmatchedPatterns;
    if (pattern !== undefined) throw new SetupError(`no case has an id that matches "${pattern}"`);
    const tag = this.#tags.find((each) => !this.#seenTags.has(each));
    // With patterns, a tag may be on cases that they have left out.
    if (tag === undefined || (this.#patterns.size > 0 && !this.#isEmpty)) return;
    const known = [...this.#seenTags].sort().slice(0, NAMES_SHOWN).join(", ") || "none";
    throw new SetupError(
      `no ${this.#patterns.size > 0 ? "chosen " : ""}case has the tag "${tag}"; the tags are ${known}`,
    );
  }
}

/** Tags are most often a field, which only an instance has. Its inputs are captured only if it cannot do without. */
async function scenarioTagsOf(
  { id, scenario }: LoadedScenario,
  { params: given }: Candidate,
  capture: () => Promise<unknown>,
): Promise<readonly string[]> {
  const params = parseParams(scenario, given) as never;
  const tagsWith = (inputs: unknown): readonly string[] =>
    [scenario.tags ?? [], new scenario({ params, inputs, seed: 0 }).tags ?? []].flat();
  try {
    return tagsWith(null);
  } catch {
    if (scenario.tags) return scenario.tags;
    const inputs = await capture();
    try {
      return tagsWith(inputs);
    } catch (cause) {
      throw new SetupError(`the constructor of ${id} threw: ${messageOf(cause)}`, { cause });
    }
  }
}
