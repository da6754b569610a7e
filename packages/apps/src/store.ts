import { Collection } from "./collection.ts";

type EntryOf<Entries> = Entries[keyof Entries];

/** An app's state, with the collections through which its tools search and change it. */
export class Store<State> {
  /** Code that is lent the state can change any part of it, at any later time. */
  isLent = false;
  readonly #parts = new Map<string, unknown>();

  constructor(public state: State) {}

  replace(state: State, { isLent }: { isLent: boolean }): void {
    this.state = state;
    this.isLent = isLent;
    this.#parts.clear();
  }

  /** Made once for each state. */
  part<Part>(name: string, create: () => Part): Part {
    if (!this.#parts.has(name)) this.#parts.set(name, create());
    return this.#parts.get(name) as Part;
  }

  table<Name extends keyof State & string>(name: Name): Table<EntryOf<State[Name]>> {
    return this.part(name, () => new Table(this, () => this.state[name] as Record<string, EntryOf<State[Name]>>));
  }
}

/** Entries by id. */
export class Table<Entry> extends Collection<string, Entry> {
  constructor(
    store: { readonly isLent: boolean },
    private readonly record: () => Record<string, Entry>,
  ) {
    super(store);
  }

  get(id: string): Entry {
    return this.record()[id] as Entry;
  }

  set(id: string, entry: Entry): void {
    this.record()[id] = entry;
    for (const index of this.indexes.values()) index.noteWritten(id);
  }

  delete(id: string): void {
    delete this.record()[id];
    for (const index of this.indexes.values()) index.noteDeleted(id);
  }

  protected ids(): string[] {
    return Object.keys(this.record());
  }
}
