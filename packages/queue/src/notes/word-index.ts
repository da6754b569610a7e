import { frequency, rarity } from "./bm25.ts";
import { wordsOf } from "./terms.ts";

export type Scores = [id: string, score: number][];

interface Holder {
  id: string;
  distinctWords: number;
}

/** A query's word of this length also matches longer words, which count for less the more they add. */
const PREFIX = { minLength: 4, weight: 0.375, decay: 0.3 };

/** Which texts hold each word. It is a flat table, since a search library's tree takes several times as long to fill. */
export class WordIndex {
  /** A text is listed once for each time that it holds the word. */
  readonly #uses = new Map<string, Holder[]>();
  #holders: Holder[] = [];
  #totalLength = 0;

  add(id: string, text: string): void {
    const holder = { id, distinctWords: 0 };
    this.#holders.push(holder);
    for (const word of wordsOf(text)) {
      const uses = this.#uses.get(word);
      if (uses?.at(-1) !== holder) holder.distinctWords++;
      if (uses) uses.push(holder);
      else this.#uses.set(word, [holder]);
    }
    this.#totalLength += holder.distinctWords;
  }

  keepOnly(ids: ReadonlySet<string>): void {
    const gone = new Set(this.#holders.filter(({ id }) => !ids.has(id)));
    if (gone.size === 0) return;
    const stays = (holder: Holder): boolean => !gone.has(holder);
    this.#holders = this.#holders.filter(stays);
    for (const { distinctWords } of gone) this.#totalLength -= distinctWords;
    for (const [word, uses] of this.#uses) {
      if (uses.every(stays)) continue;
      if (uses.some(stays)) this.#uses.set(word, uses.filter(stays));
      else this.#uses.delete(word);
    }
  }

  /** A text comes once for each of its words that match. */
  search(word: string): Scores {
    const scores = [this.#scoresOf(word, 1)];
    for (const other of word.length < PREFIX.minLength ? [] : this.#uses.keys()) {
      const added = other.length - word.length;
      if (added > 0 && other.startsWith(word))
        scores.push(this.#scoresOf(other, (PREFIX.weight * other.length) / (other.length + PREFIX.decay * added)));
    }
    return scores.flat();
  }

  #scoresOf(word: string, weight: number): Scores {
    const counts = new Map<Holder, number>();
    for (const holder of this.#uses.get(word) ?? []) counts.set(holder, (counts.get(holder) ?? 0) + 1);
    const all = this.#holders.length;
    const meanLength = this.#totalLength / all;
    return Array.from(counts, ([{ id, distinctWords }, times]) => [
      id,
      weight * rarity(counts.size, all) * frequency(times, distinctWords / meanLength),
    ]);
  }
}
