import { saturated } from "./bm25.ts";
import { type Note, titleOf } from "./catalog.ts";
import { queryTerms, textTerms } from "./terms.ts";

export interface SparseVector {
  indices: number[];
  values: number[];
}

/** Stored vectors were weighed with it, so it must stay. */
const LENGTH_WEIGHT = 0.75;
/** Fixed, so that one note's weights do not depend on the others. */
const TYPICAL_TERMS = 300;
const TITLE_WEIGHT = 3;

/** The term-frequency half of BM25. Qdrant multiplies in the other half, the IDF. */
export function noteVector({ path, text }: Note): SparseVector {
  const terms = textTerms(text);
  const counts = new Map<number, number>();
  const count = (term: string, weight: number): void => {
    const index = dimensionOf(term);
    counts.set(index, (counts.get(index) ?? 0) + weight);
  };
  for (const term of terms) count(term, 1);
  for (const term of textTerms(titleOf(path))) count(term, TITLE_WEIGHT);
  const weigh = (times: number): number =>
    Number(saturated(times, terms.length / TYPICAL_TERMS, LENGTH_WEIGHT).toPrecision(3));
  return { indices: [...counts.keys()], values: [...counts.values()].map(weigh) };
}

export function queryVector(query: string): SparseVector {
  const indices = [...new Set(queryTerms(query).map(dimensionOf))];
  return { indices, values: indices.map(() => 1) };
}

/** FNV-1a, as Qdrant's dimensions are 32-bit numbers. */
function dimensionOf(term: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}
