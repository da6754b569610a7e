import { type Indexing, RecordIndex, scan } from "./record-index.ts";

/**
 * An app's state, with what spares its tools a pass over all of it. Code that is lent the state can change any part
 * of it at any later time, so from then on nothing is kept, and each answer is worked out afresh.
 */
export class Store<State> {
  #state: State;
  #isLent = false;
  readonly #kept = new Map<unknown, unknown>();
  readonly #listings = new Map<string, { query: string; items: readonly unknown[] }>();

  constructor(state: State) {
    this.#state = state;
  }

  /** For the app's own tools, which must follow a change with `changed`. */
  get state(): State {
    return this.#state;
  }

  lend(): State {
    this.replace(this.#state, { isLent: true });
    return this.#state;
  }

  replace(state: State, { isLent }: { isLent: boolean }): void {
    this.#state = state;
    this.#isLent = isLent;
    this.#kept.clear();
    this.#listings.clear();
  }

  /** `id` is that of an indexed entry that was added, changed or deleted. */
  changed(id?: string): void {
    this.#listings.clear();
    if (id !== undefined) for (const kept of this.#kept.values()) if (kept instanceof RecordIndex) kept.update(id);
  }

  /** The ids of the entries with this key, in the order of their record. */
  idsWith<Entry>(indexing: Indexing<State, Entry>, key: string): Iterable<string> {
    const index = this.kept(() => new RecordIndex(indexing.record(this.#state), indexing.keysOf), indexing);
    return index?.idsWith(key) ?? scan(indexing.record(this.#state), indexing.keysOf, key);
  }

  /** Built once for each state, and then the caller's to keep true. */
  kept<Value>(build: (state: State) => Value, name: object = build): Value | undefined {
    if (this.#isLent) return undefined;
    if (!this.#kept.has(name)) this.#kept.set(name, build(this.#state));
    return this.#kept.get(name) as Value;
  }

  /** All that a tool pages through, found once for all its pages. Only a tool's latest query is remembered. */
  listing<Item>(tool: string, parameters: unknown[], find: () => readonly Item[]): readonly Item[] {
    const query = JSON.stringify(parameters);
    if (this.#isLent) return find();
    if (this.#listings.get(tool)?.query !== query) this.#listings.set(tool, { query, items: find() });
    return this.#listings.get(tool)?.items as readonly Item[];
  }
}
