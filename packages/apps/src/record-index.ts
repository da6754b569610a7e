type Entries<Entry> = Readonly<Record<string, Entry>>;
type KeysOf<Entry> = (entry: Entry, id: string) => readonly string[];

/** A part of a state that tools change only in place, and the keys by which they look up its entries. */
export interface Indexing<State, Entry> {
  record(state: State): Entries<Entry>;
  keysOf: KeysOf<Entry>;
}

/** Gives what `scan` gives, in time that does not depend on the record's size. */
export class RecordIndex<Entry> {
  readonly #record: Entries<Entry>;
  readonly #keysOf: KeysOf<Entry>;
  readonly #groups = new Map<string, Set<string>>();
  readonly #filed = new Map<string, { place: number; keys: ReadonlySet<string> }>();
  /** A new entry is the last of its record and of its groups. A changed one may belong anywhere in a new group. */
  readonly #unsorted = new Set<string>();
  #places = 0;

  constructor(record: Entries<Entry>, keysOf: KeysOf<Entry>) {
    this.#record = record;
    this.#keysOf = keysOf;
    for (const id of Object.keys(record)) this.update(id);
  }

  idsWith(key: string): Iterable<string> {
    const group = this.#groups.get(key) ?? [];
    if (!this.#unsorted.delete(key)) return group;
    const sorted = new Set([...group].sort((a, b) => this.#placeOf(a) - this.#placeOf(b)));
    this.#groups.set(key, sorted);
    return sorted;
  }

  update(id: string): void {
    const old = this.#filed.get(id);
    const isPresent = Object.hasOwn(this.#record, id);
    const keys = new Set(isPresent ? this.#keysOf(this.#record[id] as Entry, id) : []);
    if (isPresent) this.#filed.set(id, { place: old?.place ?? this.#places++, keys });
    else this.#filed.delete(id);
    for (const key of old?.keys ?? []) if (!keys.has(key)) this.#groups.get(key)?.delete(id);
    for (const key of keys) {
      if (old?.keys.has(key)) continue;
      this.#groups.set(key, (this.#groups.get(key) ?? new Set<string>()).add(id));
      if (old) this.#unsorted.add(key);
    }
  }

  #placeOf(id: string): number {
    return this.#filed.get(id)?.place as number;
  }
}

export function* scan<Entry>(record: Entries<Entry>, keysOf: KeysOf<Entry>, key: string): Generator<string> {
  for (const id of Object.keys(record)) if (keysOf(record[id] as Entry, id).includes(key)) yield id;
}
