import { setImmediate } from "node:timers/promises";
import { frequency, rarity } from "./bm25.ts";
import { queryTerms, unspacedPart, wordsOf } from "./terms.ts";
import { type Scores, WordIndex } from "./word-index.ts";

export interface Searchable {
  id: string;
  title: string;
  text: string;
}

const CHARACTERS_BETWEEN_PAUSES = 200_000;
const TITLE_BOOST = 2;

/**
 * Ranks texts in memory. Words are indexed. Text in unspaced scripts is scanned instead:
 * its pairs of characters are so many that an index of them takes minutes and gigabytes.
 */
export class TextIndex {
  readonly #titles = new WordIndex();
  readonly #texts = new WordIndex();
  readonly #unspaced = new Map<string, { title: string; text: string; length: number }>();

  /** Makes these the texts that are searched. One that keeps its id must be unchanged. */
  async hold(texts: readonly Searchable[]): Promise<void> {
    const wanted = new Set(texts.map(({ id }) => id));
    this.#titles.keepOnly(wanted);
    this.#texts.keepOnly(wanted);
    for (const id of this.#unspaced.keys()) if (!wanted.has(id)) this.#unspaced.delete(id);
    let sincePause = 0;
    for (const { id, title, text } of texts) {
      if (this.#unspaced.has(id)) continue;
      this.#titles.add(id, title);
      this.#texts.add(id, text);
      this.#unspaced.set(id, { title: unspacedPart(title), text: unspacedPart(text), length: text.length });
      sincePause += text.length;
      if (sincePause < CHARACTERS_BETWEEN_PAUSES) continue;
      // A first build can take seconds, in which the watcher's timers and signals must still be served.
      sincePause = 0;
      await setImmediate();
    }
  }

  /** Ids, best first. A text's score is multiplied by the number of the query's terms in it. */
  search(query: string): string[] {
    const matches = new Map<string, { sum: number; terms: Set<string> }>();
    const add = (term: string, scores: Scores, boost = 1): void => {
      for (const [id, score] of scores) {
        const { sum = 0, terms = new Set<string>() } = matches.get(id) ?? {};
        matches.set(id, { sum: sum + boost * score, terms: terms.add(term) });
      }
    };
    for (const word of new Set(wordsOf(query))) {
      add(word, this.#titles.search(word), TITLE_BOOST);
      add(word, this.#texts.search(word));
    }
    for (const term of queryTerms(unspacedPart(query))) add(term, this.#scan(term));
    return [...matches].sort(([, a], [, b]) => b.sum * b.terms.size - a.sum * a.terms.size).map(([id]) => id);
  }

  #scan(term: string): Scores {
    const holders = [];
    let totalLength = 0;
    for (const [id, { title, text, length }] of this.#unspaced) {
      totalLength += length;
      const times = text.split(term).length - 1;
      const inTitle = title.includes(term);
      if (times > 0 || inTitle) holders.push({ id, times, inTitle, length });
    }
    const { size } = this.#unspaced;
    return holders.map(({ id, times, inTitle, length }) => {
      const inText = times > 0 ? frequency(times, (length * size) / totalLength) : 0;
      return [id, rarity(holders.length, size) * (inText + (inTitle ? TITLE_BOOST * frequency(1, 1) : 0))];
    });
  }
}
