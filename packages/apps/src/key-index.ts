export type Fields = readonly (string | null)[];

export interface Row<Id> {
  id: Id;
  fields: Fields;
  /** It orders the rows. One from before the latest pass means that the entry is gone. */
  place: number;
}

const GONE = -1;

/** Finds the entries with a field that equals a key. Only a field that differs from what was filed is read again. */
export class KeyIndex<Id> {
  /** Nothing is ever taken out, so a row that is found here must still be checked. */
  protected readonly postings = new Map<string, Row<Id>[]>();
  readonly #rows = new Map<Id, Row<Id>>();
  readonly #written = new Set<Id>();
  /** A list may hold one entry twice. */
  #repeats: Row<Id>[] = [];
  #firstPlace = 0;
  #nextPlace = 0;

  constructor(private readonly fieldsOf: (id: Id) => Fields) {}

  /** Makes these the entries, in this order. */
  passOver(ids: readonly Id[]): void {
    this.#firstPlace = this.#nextPlace;
    this.#repeats = [];
    for (const id of ids) {
      const row = this.#file(id);
      if (row.place < this.#firstPlace) row.place = this.#nextPlace++;
      else this.#repeats.push({ ...row, place: this.#nextPlace++ });
    }
    this.#written.clear();
  }

  noteWritten(id: Id): void {
    this.#written.add(id);
  }

  noteDeleted(id: Id): void {
    const row = this.#rows.get(id);
    if (row) row.place = GONE;
    this.#written.delete(id);
  }

  find(query: string): Id[] {
    for (const id of this.#written) {
      const row = this.#file(id);
      if (row.place === GONE) row.place = this.#nextPlace++;
    }
    this.#written.clear();
    return [...new Set(this.candidates(query) ?? this.#rows.values()), ...this.#repeats]
      .filter(({ place, fields }) => place >= this.#firstPlace && this.matches(query, fields))
      .sort((a, b) => a.place - b.place)
      .map(({ id }) => id);
  }

  protected add(key: string, row: Row<Id>): void {
    post(this.postings, key, row);
  }

  /** Nothing, if any row may match. */
  protected candidates(key: string): Row<Id>[] | undefined {
    return this.postings.get(key) ?? [];
  }

  protected matches = (key: string, fields: Fields): boolean => fields.includes(key);

  #file(id: Id): Row<Id> {
    let row = this.#rows.get(id);
    if (!row) {
      row = { id, fields: [], place: GONE };
      this.#rows.set(id, row);
    }
    const fields = this.fieldsOf(id);
    let differs = fields.length !== row.fields.length;
    for (let at = 0; at < fields.length; at++) {
      const field = fields[at];
      if (field === row.fields[at]) continue;
      differs = true;
      if (typeof field === "string") this.add(field, row);
    }
    if (differs) row.fields = [...fields];
    return row;
  }
}

/** Returns whether the key is new. */
export function post<Item>(lists: Map<string, Item[]>, key: string, item: Item): boolean {
  const list = lists.get(key);
  if (!list) lists.set(key, [item]);
  else if (list.at(-1) !== item) list.push(item);
  return !list;
}
