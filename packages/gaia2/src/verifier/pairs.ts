import { groupBy, type JsonObject, messageOf, SetupError } from "@are-sim/core";
import { dayOf } from "./background.ts";
import { Pair } from "./call-pair.ts";
import { type Keyed, keyedArguments, keyOf } from "./checkers.ts";
import type { Matching } from "./matching.ts";
import type { Step } from "./oracle-graph.ts";
import { argumentsOf } from "./placeholders.ts";
import { type Setting, WantedCall } from "./wanted-call.ts";
import type { Write } from "./writes.ts";

/** Finds the writes that a step could be paired with, and compares each pair once. An item is the index of a step. */
export class Pairs {
  /** For each item, the items whose results its arguments read. */
  readonly sources: readonly number[][];
  readonly #steps: readonly Step[];
  readonly #writes: readonly Write[];
  readonly #setting: Setting;
  readonly #items: ReadonlyMap<string, number>;
  readonly #byRole: ReadonlyMap<string, readonly number[]>;
  readonly #bySlot: ReadonlyMap<string, readonly number[]>;
  /** By slot and the arguments that are keyed, and then by their key. */
  readonly #byKey = new Map<string, ReadonlyMap<string, readonly number[]>>();
  /** By item and the matches of its sources: the oracle's call, and its pairs by position. */
  readonly #rows = new Map<number | string, { wanted: WantedCall; pairs: Map<number, Pair> }>();
  /** The agent's arguments, by position. */
  readonly #given: JsonObject[] = [];
  #evenSlots: ReadonlySet<string> | undefined;

  constructor(steps: readonly Step[], writes: readonly Write[], setting: Setting) {
    this.#steps = steps;
    this.#writes = writes;
    this.#setting = setting;
    this.#items = new Map(steps.map(({ id }, item) => [id, item]));
    this.#byRole = groupBy(writes.keys(), (position) => roleOf(writes[position] as Write));
    this.#bySlot = groupBy(writes.keys(), (position) => slotOf(writes[position] as Write));
    this.sources = steps.map((step) => this.#findSources(step));
  }

  itemOf({ id }: Step): number {
    return this.#items.get(id) as number;
  }

  /** The positions of the calls that could be a step's match, in whichever turn. */
  attempts(step: Step): readonly number[] {
    return this.#byRole.get(roleOf(step)) ?? [];
  }

  /** Whether an item's arguments can be compared with no regard to other items' matches. */
  standsAlone(item: number): boolean {
    return this.#steps[item]?.type === "AGENT" && this.sources[item]?.length === 0;
  }

  /**
   * Whether an item can keep a call that equals its own from all other items. If that call would do for another, then so
   * would any that could replace it, provided that both items are held to one standard.
   */
  keepsItsEqual(item: number): boolean {
    this.#evenSlots ??= this.#findEvenSlots();
    if (!this.standsAlone(item) || !this.#evenSlots.has(slotOf(this.#steps[item] as Step))) return false;
    const wanted = this.wanted(item);
    const checkers = wanted.checkersFor({});
    const compared = Object.values(checkers).filter((checker) => checker !== "ignore");
    return keyedArguments(checkers, wanted.args, true).length === compared.length;
  }

  /** The attempts in an item's turn, less most of those that code rules out, and with `needsNoJudge` a judge's too. */
  pool(item: number, { needsNoJudge }: { needsNoJudge: boolean }): readonly number[] {
    const slot = slotOf(this.#steps[item] as Step);
    const inTurn = this.#bySlot.get(slot) ?? [];
    if (inTurn.length < 2 || !this.standsAlone(item)) return inTurn;
    const wanted = this.wanted(item);
    const keyed = keyedArguments(wanted.checkersFor({}), wanted.args, needsNoJudge);
    return this.#index(slot, keyed).get(keyOf(keyed, wanted.args, wanted.context)) ?? [];
  }

  /** Of an item that stands alone. */
  wanted(item: number): WantedCall {
    return this.#row(item, []).wanted;
  }

  /** Reads only the matches of the item's sources. */
  of(item: number, position: number, matching: Matching): Pair {
    const { wanted, pairs } = this.#row(item, matching);
    if (!pairs.has(position)) pairs.set(position, new Pair(wanted, this.#givenAt(position)));
    return pairs.get(position) as Pair;
  }

  /** Those whose steps have the same checkers, and the same background for the judge. */
  #findEvenSlots(): Set<string> {
    const standardOf = (step: Step): string => JSON.stringify([this.#setting.checkers[step.id], dayOf(step)]);
    const even = [...groupBy(this.#steps, slotOf)].filter(([, steps]) => new Set(steps.map(standardOf)).size === 1);
    return new Set(even.map(([slot]) => slot));
  }

  #index(slot: string, keyed: Keyed): ReadonlyMap<string, readonly number[]> {
    const name = JSON.stringify([slot, keyed]);
    const keyAt = (position: number): string => keyOf(keyed, this.#givenAt(position), this.#setting);
    const index = this.#byKey.get(name) ?? groupBy(this.#bySlot.get(slot) ?? [], keyAt);
    this.#byKey.set(name, index);
    return index;
  }

  #givenAt(position: number): JsonObject {
    const write = this.#writes[position] as Write;
    this.#given[position] ??= this.#setting.catalog.withDefaults(write, write.args);
    return this.#given[position];
  }

  #row(item: number, matching: Matching): { wanted: WantedCall; pairs: Map<number, Pair> } {
    const sources = this.sources[item] ?? [];
    const key = sources.length === 0 ? item : `${item}:${sources.map((source) => matching[source])}`;
    let row = this.#rows.get(key);
    if (!row) {
      row = { wanted: this.#wantedBy(item, matching), pairs: new Map() };
      this.#rows.set(key, row);
    }
    return row;
  }

  #wantedBy(item: number, matching: Matching): WantedCall {
    const step = this.#steps[item] as Step;
    const args = this.#argumentsOf(step, (source) => {
      if (this.sources[item]?.includes(source)) return this.#writes[matching[source] as number];
      throw new SetupError("which results they read must not depend on those results");
    });
    return new WantedCall(step, this.#setting.catalog.withDefaults(step, args), this.#setting);
  }

  /** Only running a function shows what it reads, so it is run on the results of any calls of the right kind. */
  #findSources(step: Step): number[] {
    const sources = new Set<number>();
    if (step.type !== "AGENT") return [];
    let lacksSource = false;
    try {
      this.#argumentsOf(step, (source) => {
        if (this.#steps[source] !== step) sources.add(source);
        const write = this.#writes[this.attempts(this.#steps[source] as Step)[0] ?? -1];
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
}

/** Any call of the agent's can stand for one of its kind. The world's calls stand only for themselves. */
function roleOf({ type, kind, id }: Step | Write): string {
  return `${type} ${type === "AGENT" ? kind : id}`;
}

function slotOf(call: Step | Write): string {
  return `${call.turn} ${roleOf(call)}`;
}
