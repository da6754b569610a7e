import { type Fields, KeyIndex, post, type Row } from "./key-index.ts";

const GRAM = 3;

/** Finds the entries with a field that holds a query. Trigrams lead to words, which are few, and words to entries. */
export class TextIndex<Id> extends KeyIndex<Id> {
  readonly #words = new Map<string, string[]>();
  protected override matches = mentions;

  protected override add(text: string, row: Row<Id>): void {
    for (const word of wordsOf(text)) {
      if (post(this.postings, word, row)) for (const gram of gramsOf(word)) post(this.#words, gram, word);
    }
  }

  /** Each word of the query lies inside one word of a match, so the rarest is enough. */
  protected override candidates(query: string): Row<Id>[] | undefined {
    const choices = wordsOf(query).map((part) => {
      const lists = gramsOf(part).map((gram) => this.#words.get(gram) ?? []);
      const words = least(lists, ({ length }) => length) ?? [];
      return words.filter((word) => word.includes(part)).map((word) => this.postings.get(word) ?? []);
    });
    return least(choices, (lists) => lists.reduce((sum, { length }) => sum + length, 0))?.flat();
  }
}

/** Whether any of the fields holds the query, in any case. */
export function mentions(query: string, fields: Fields): boolean {
  const wanted = query.toLowerCase();
  return fields.some((field) => field?.toLowerCase().includes(wanted));
}

function wordsOf(text: string): string[] {
  return text
    .toLowerCase()
    .split(/\s/)
    .filter(({ length }) => length >= GRAM);
}

function gramsOf(word: string): string[] {
  const grams: string[] = [];
  for (let end = GRAM; end <= word.length; end++) grams.push(word.slice(end - GRAM, end));
  return grams;
}

function least<Item>(items: Item[], sizeOf: (item: Item) => number): Item | undefined {
  return items.sort((a, b) => sizeOf(a) - sizeOf(b))[0];
}
