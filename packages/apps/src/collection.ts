import { type Fields, KeyIndex } from "./key-index.ts";
import { TextIndex } from "./text-index.ts";

/** The function itself names its index, so it must be a constant. */
type FieldsOf<Id, Entry> = (entry: Entry, id: Id) => Fields;

/** A part of an app's state. Each way to search it has an index, which the first such search builds. */
export abstract class Collection<Id, Entry> {
  protected readonly indexes = new Map<FieldsOf<Id, Entry>, KeyIndex<Id>>();

  constructor(protected readonly store: { readonly isLent: boolean }) {}

  abstract get(id: Id): Entry;
  protected abstract ids(): readonly Id[];

  /** The entries that have this key, in the collection's order. */
  idsWith(keysOf: FieldsOf<Id, Entry>, key: string): Id[] {
    return this.#find(keysOf, KeyIndex, key);
  }

  /** The entries with a text that holds the query, in any case. */
  idsMentioning(textsOf: FieldsOf<Id, Entry>, query: string): Id[] {
    return this.#find(textsOf, TextIndex, query);
  }

  protected inOrder(found: Id[]): Id[] {
    return found;
  }

  #find(fieldsOf: FieldsOf<Id, Entry>, Kind: typeof KeyIndex<Id>, query: string): Id[] {
    const known = this.indexes.get(fieldsOf);
    const index = known ?? new Kind((id) => fieldsOf(this.get(id), id));
    // Plain data tells nobody that it has changed, and a proxy that did would be refused by structuredClone.
    if (!known || this.store.isLent) index.passOver(this.ids());
    this.indexes.set(fieldsOf, index);
    return this.inOrder(index.find(query));
  }
}
