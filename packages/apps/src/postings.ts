export type Fields = readonly (string | null)[];

/** Says which rows may answer a query. Nothing is ever taken out, so each must still be checked with `matches`. */
export interface Postings<Row> {
  add(field: string, row: Row): void;
  /** Nothing, if any row may. */
  candidates(query: string): Row[] | undefined;
  matches(query: string, fields: Fields): boolean;
}

const GRAM = 3;

/** For a field that equals the query. */
export class KeyPostings<Row> implements Postings<Row> {
  readonly #rows = new Map<string, Row[]>();

  add(key: string, row: Row): void {
    post(this.#rows, key, row);
  }

  candidates(key: string): Row[] {
    return this.#rows.get(key) ?? [];
  }

  matches(key: string, fields: Fields): boolean {
    return fields.includes(key);
  }
}

/** For a field that holds the query. Trigrams lead to words, since there are far fewer words than rows that use them. */
export class TextPostings<Row> implements Postings<Row> {
  readonly #rows = new Map<string, Row[]>();
  readonly #words = new Map<string, string[]>();
  readonly matches = mentions;

  add(text: string, row: Row): void {
    for (const word of wordsOf(text)) {
      if (post(this.#rows, word, row)) for (const gram of gramsOf(word)) post(this.#words, gram, word);
    }
  }

  /** Each word of the query lies inside one word of a match, so the rarest is enough. */
  candidates(query: string): Row[] | undefined {
    const choices = wordsOf(query).map((part) => {
      const lists = gramsOf(part).map((gram) => this.#words.get(gram) ?? []);
      const words = least(lists, ({ length }) => length) ?? [];
      return words.filter((word) => word.includes(part)).map((word) => this.#rows.get(word) ?? []);
    });
    return least(choices, (lists) => lists.reduce((sum, { length }) => sum + length, 0))?.flat();
  }
}

/** Whether any of the fields holds the query, in any case. */
export function mentions(query: string, fields: Fields): boolean {
  const wanted = query.toLowerCase();
  return fields.some((field) => field?.toLowerCase().includes(wanted));
}

/** Returns whether the key is new. */
function post<Item>(lists: Map<string, Item[]>, key: string, item: Item): boolean {
  const list = lists.get(key);
  if (!list) lists.set(key, [item]);
  else if (list.at(-1) !== item) list.push(item);
  return !list;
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
