import { setImmediate } from "node:timers/promises";
import type MiniSearch from "minisearch";
import { queryTerms, unspacedPart, wordsOf } from "./terms.ts";

export interface Searchable {
  id: string;
  title: string;
  text: string;
}

const CHARACTERS_BETWEEN_PAUSES = 200_000;
const TITLE_BOOST = 2;
// MiniSearch's BM25+ constants, so that the two kinds of score can be added.
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.7;
const FLOOR = 0.5;

/**
 * Ranks texts in memory. Words go into MiniSearch. Text in unspaced scripts is scanned instead:
 * its pairs of characters are so many that a tree of them takes minutes and gigabytes.
 */
export class TextIndex {
  readonly #words: MiniSearch<Searchable>;
  readonly #entries = new Map<string, { original: Searchable; unspaced: Omit<Searchable, "id"> }>();
  #sincePause = 0;

  private constructor(words: MiniSearch<Searchable>) {
    this.#words = words;
  }

  static async create(): Promise<TextIndex> {
    const { default: MiniSearch } = await import("minisearch");
    return new TextIndex(
      new MiniSearch<Searchable>({
        fields: ["title", "text"],
        tokenize: wordsOf,
        processTerm: (term) => term,
        searchOptions: {
          tokenize: (query) => [...new Set(wordsOf(query))],
          boost: { title: TITLE_BOOST },
          prefix: (term) => term.length >= 4,
        },
      }),
    );
  }

  /** Makes these the texts that are searched. One that keeps its id must be unchanged. */
  async hold(texts: readonly Searchable[]): Promise<void> {
    const wanted = new Set(texts.map(({ id }) => id));
    for (const [id, { original }] of this.#entries) {
      if (wanted.has(id)) continue;
      this.#words.remove(original);
      this.#entries.delete(id);
      await this.#pauseAfter(original);
    }
    for (const original of texts) {
      if (this.#entries.has(original.id)) continue;
      this.#words.add(original);
      const unspaced = { title: unspacedPart(original.title), text: unspacedPart(original.text) };
      this.#entries.set(original.id, { original, unspaced });
      await this.#pauseAfter(original);
    }
  }

  /** Ids, best first. As in MiniSearch, a text's score is multiplied by the number of the query's terms in it. */
  search(query: string): string[] {
    const matches = new Map<string, { sum: number; terms: number }>();
    for (const { id, score, queryTerms: matched } of this.#words.search(query)) {
      matches.set(id, { sum: score / matched.length, terms: matched.length });
    }
    for (const term of queryTerms(unspacedPart(query))) {
      for (const [id, score] of this.#scan(term)) {
        const { sum, terms } = matches.get(id) ?? { sum: 0, terms: 0 };
        matches.set(id, { sum: sum + score, terms: terms + 1 });
      }
    }
    return [...matches].sort(([, a], [, b]) => b.sum * b.terms - a.sum * a.terms).map(([id]) => id);
  }

  #scan(term: string): [id: string, score: number][] {
    const holders = [];
    let totalLength = 0;
    for (const [id, { original, unspaced }] of this.#entries) {
      totalLength += original.text.length;
      const times = unspaced.text.split(term).length - 1;
      const inTitle = unspaced.title.includes(term);
      if (times > 0 || inTitle) holders.push({ id, times, inTitle, length: original.text.length });
    }
    const { size } = this.#entries;
    const rarity = Math.log(1 + (size - holders.length + 0.5) / (holders.length + 0.5));
    return holders.map(({ id, times, inTitle, length }) => {
      const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * length * size) / (totalLength || 1));
      const inText = times > 0 ? FLOOR + (times * (SATURATION + 1)) / (times + damping) : 0;
      return [id, rarity * (inText + (inTitle ? TITLE_BOOST * (FLOOR + 1) : 0))];
    });
  }

  /** A first build takes seconds, in which the watcher's timers and signals must still be served. */
  async #pauseAfter({ text }: Searchable): Promise<void> {
    this.#sincePause += text.length;
    if (this.#sincePause < CHARACTERS_BETWEEN_PAUSES) return;
    this.#sincePause = 0;
    await setImmediate();
  }
}
