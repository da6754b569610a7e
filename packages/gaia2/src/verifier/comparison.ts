import { type JsonObject, messageOf, SetupError } from "@are-sim/core";
import { groupBy } from "@are-sim/runner";
import { backgroundOf, userIn } from "./background.ts";
import { contextOf, Pair, type PairContext, show } from "./call-pair.ts";
import type { Checkers } from "./checkers.ts";
import { Forms } from "./forms.ts";
import { type Constraint, comesBefore, type Matching, type Problem } from "./matching.ts";
import type { Question, Ruling } from "./model-checker.ts";
import type { Step } from "./oracle-graph.ts";
import { argumentsOf } from "./placeholders.ts";
import { anchorsOf, windowOf } from "./timing.ts";
import { orderTwins } from "./twins.ts";
import type { Catalog, Write } from "./writes.ts";

interface Sides {
  steps: readonly Step[];
  writes: readonly Write[];
  catalog: Catalog;
  checkers: Checkers;
  rulings: Map<string, Ruling>;
  startTime: number;
}

/** Whether a pair that the judge has not seen is ruled out, or allowed for now. */
type Standard = "proven" | "possible";

/** A constraint that can say what is wrong. */
export interface Rule extends Constraint {
  faults(matching: Matching): string[];
}

/** States the oracle's steps and the agent's writes as a matching problem. An item is the index of a step. */
export class Comparison {
  readonly steps: readonly Step[];
  readonly writes: readonly Write[];
  readonly rulings: Map<string, Ruling>;
  readonly #startTime: number;
  readonly #items: ReadonlyMap<string, number>;
  /** Of the writes, by role. */
  readonly #positions: ReadonlyMap<string, readonly number[]>;
  readonly #contexts: readonly PairContext[];
  /** For each item, the items whose results its arguments read. */
  readonly #sources: readonly number[][];
  readonly #catalog: Catalog;
  /** By item and the matches of its sources: the oracle's arguments, and their pairs by position. */
  readonly #rows = new Map<number | string, { wanted: JsonObject; pairs: Pair[] }>();
  /** The agent's arguments, by position. */
  readonly #given: JsonObject[] = [];

  constructor({ steps, writes, catalog, checkers, rulings, startTime }: Sides) {
    this.steps = steps;
    this.writes = writes;
    this.rulings = rulings;
    this.#startTime = startTime;
    this.#items = new Map(steps.map(({ id }, item) => [id, item]));
    this.#positions = groupBy([...writes.keys()], (position) => roleOf(writes[position] as Write));
    const user = userIn(catalog.apps);
    const shared = { catalog, checkers, userName: user.name, forms: new Forms() };
    this.#catalog = catalog;
    this.#contexts = steps.map((step) => contextOf(step, shared, () => backgroundOf(step, writes, user)));
    this.#sources = steps.map((step) => this.#findSources(step));
  }

  /** The positions of the calls that could be a step's match, in whichever turn. */
  attempts(step: Step): readonly number[] {
    return this.#positions.get(roleOf(step)) ?? [];
  }

  /** Gives the problem of the first `count` steps, as the judge's rulings now stand. */
  problems(standard: Standard): (count?: number) => Problem {
    const rules = this.steps.map((_, item) => this.rules(item, standard));
    const candidates = rules.map((all, item) =>
      this.#rank(
        item,
        all.filter(({ items }) => items.length === 1),
      ),
    );
    const parents = this.steps.map(({ after }) => after.map((parent) => this.#itemOf(parent)));
    const linked = new Set(this.#sources.flatMap((sources, item) => (sources.length > 0 ? [item, ...sources] : [])));
    const traits = this.steps.map(({ due, time, isTimed, comparator }, item) =>
      JSON.stringify(
        linked.has(item) ? item : [due, time, isTimed, comparator, candidates[item]?.toSorted((a, b) => a - b)],
      ),
    );
    return (count = this.steps.length) => ({
      candidates: candidates.slice(0, count),
      constraints: rules
        .slice(0, count)
        .flat()
        .filter(({ items }) => items.length > 1 && items.every((other) => other < count)),
      shortcuts: orderTwins(parents.slice(0, count), traits),
    });
  }

  /** All that a step's match must satisfy. */
  rules(item: number, standard: Standard): Rule[] {
    const step = this.steps[item] as Step;
    const at = (matching: Matching, other = item): Write => this.writes[matching[other] as number] as Write;
    const rules: Rule[] = [
      {
        items: [item],
        holds: (matching) => at(matching).turn === step.turn,
        faults: (matching) => [`it came in turn ${at(matching).turn}, not ${step.turn}`],
      },
    ];
    if (step.type !== "AGENT") return rules;
    rules.push({
      items: [item, ...(this.#sources[item] ?? [])],
      holds: (matching) => {
        const pair = this.#pair(item, matching[item] as number, matching);
        if (!pair.isOpen) return !pair.differs;
        // A key is costly, and most runs never ask the judge.
        const ruling = this.rulings.size > 0 ? this.rulings.get(pair.key) : undefined;
        return ruling?.matches ?? standard === "possible";
      },
      faults: (matching) => {
        const { isOpen, differences, key, question } = this.#pair(item, matching[item] as number, matching);
        if (!isOpen) return differences;
        return [
          `the judge ruled that ${show(question.given)} is not ${show(question.wanted)}: ${this.rulings.get(key)?.reason}`,
        ];
      },
    });
    for (const parent of step.after) {
      const faults = (): string[] => [`it came before "${parent.id}" (${parent.kind}), which it must follow`];
      rules.push({ ...comesBefore(this.#itemOf(parent), item), faults });
    }
    if (!step.isTimed) return rules;
    const anchors = anchorsOf(step).map((anchor) => this.#itemOf(anchor));
    const { from, to } = windowOf(step, this.#startTime);
    const gapIn = (matching: Matching): number =>
      at(matching).time - Math.max(this.#startTime, ...anchors.map((anchor) => at(matching, anchor).time));
    const since = anchors.map((anchor) => `"${this.steps[anchor]?.id}"`).join(" and ") || "the start";
    const allowed = [from > 0 && `at least ${from} s`, Number.isFinite(to) && `at most ${to} s`].filter(Boolean);
    rules.push({
      items: [item, ...anchors],
      holds: (matching) => gapIn(matching) >= from && gapIn(matching) <= to,
      faults: (matching) => [
        `it came ${Number(gapIn(matching).toFixed(3))} s after ${since}, and must take ${allowed.join(" and ")}`,
      ],
    });
    return rules;
  }

  /** What a judge has yet to confirm of a matching. */
  openQuestions(matching: Matching): { key: string; question: Question; title: string }[] {
    return this.steps.flatMap(({ id, type, kind }, item) => {
      const pair = type === "AGENT" ? this.#pair(item, matching[item] as number, matching) : undefined;
      if (!pair?.isOpen || this.rulings.has(pair.key)) return [];
      const { key, question } = pair;
      return [{ key, question, title: `${show(question.given)} with ${show(question.wanted)} of "${id}" (${kind})` }];
    });
  }

  likeness(item: number, position: number): number {
    if (this.steps[item]?.type !== "AGENT") return 1;
    return this.#sources[item]?.length ? 0 : this.#pair(item, position, []).likeness;
  }

  /** The positions that meet an item's own rules, the likeliest first. */
  #rank(item: number, own: readonly Rule[]): number[] {
    const trial: number[] = [];
    const step = this.steps[item] as Step;
    const fitting = this.attempts(step).filter((position) => {
      // A rule says so too, but in a long conversation this rules out nearly all at far less cost.
      if (this.writes[position]?.turn !== step.turn) return false;
      trial[item] = position;
      return own.every((rule) => rule.holds(trial));
    });
    const ranked = fitting.map((position) => ({ position, likeness: this.likeness(item, position) }));
    return ranked.sort((a, b) => b.likeness - a.likeness).map(({ position }) => position);
  }

  /** Reads only the matches of the item's sources. */
  #pair(item: number, position: number, matching: Matching): Pair {
    const sources = this.#sources[item] ?? [];
    const key = sources.length === 0 ? item : `${item}:${sources.map((source) => matching[source])}`;
    let row = this.#rows.get(key);
    if (!row) {
      row = { wanted: this.#wantedBy(item, matching), pairs: [] };
      this.#rows.set(key, row);
    }
    const write = this.writes[position] as Write;
    this.#given[position] ??= this.#catalog.withDefaults(write, write.args);
    row.pairs[position] ??= new Pair(row.wanted, this.#given[position], this.#contexts[item] as PairContext);
    return row.pairs[position];
  }

  #wantedBy(item: number, matching: Matching): JsonObject {
    const step = this.steps[item] as Step;
    const args = this.#argumentsOf(step, (source) => {
      if (this.#sources[item]?.includes(source)) return this.writes[matching[source] as number];
      throw new SetupError("which results they read must not depend on those results");
    });
    return this.#catalog.withDefaults(step, args);
  }

  /** Only running a function shows what it reads, so it is run on the results of any calls of the right kind. */
  #findSources(step: Step): number[] {
    const sources = new Set<number>();
    if (step.type !== "AGENT") return [];
    let lacksSource = false;
    try {
      this.#argumentsOf(step, (source) => {
        if (this.steps[source] !== step) sources.add(source);
        const write = this.writes[this.attempts(this.steps[source] as Step)[0] ?? -1];
        lacksSource ||= !write;
        return write;
      });
    } catch (error) {
      // The run then fails on the missing call, before these arguments matter.
      if (!lacksSource) throw error;
    }
    return [...sources];
  }

  #argumentsOf(step: Step, matchOf: (item: number) => Write | undefined): unknown {
    const resultOf = (id: string): unknown => {
      const source = this.#items.get(id);
      if (source === undefined) throw new SetupError(`they read the result of "${id}", which is no write`);
      return matchOf(source)?.result;
    };
    try {
      return argumentsOf(step, (id) => this.#items.has(id), resultOf);
    } catch (error) {
      throw new SetupError(`the verifier cannot work out the arguments of "${step.id}": ${messageOf(error)}`);
    }
  }

  #itemOf({ id }: Step): number {
    return this.#items.get(id) as number;
  }
}

/** Any call of the agent's can stand for one of its kind. The world's calls stand only for themselves. */
function roleOf({ type, kind, id }: Step | Write): string {
  return `${type} ${type === "AGENT" ? kind : id}`;
}
