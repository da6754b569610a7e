import type { Embedder } from "@are-sim/agents";
import type { Schemas } from "@qdrant/js-client-rest";
import type { Note } from "./catalog.ts";
import { piecesOf } from "./meaning.ts";
import { noteVector, queryVector, type SparseVector } from "./sparse-vector.ts";

const TERMS = "are-sim-terms";
const MEANING = "are-sim-meaning";
export const POINTS_PER_REQUEST = 1000;
/** About 2 MB of JSON, where Qdrant takes 32. */
const TERMS_PER_REQUEST = 100_000;
/** With the note that crosses it, under 20 MB of JSON at 4,096 dimensions. */
const PIECES_PER_REQUEST = 100;
/** How far down each of the two rankings is read before they are fused. */
const FUSED_DEPTH = 50;

/** Also the mark of ownership: a collection is ours only if it has just these. */
export function vectorNames(hasMeaning: boolean): string[] {
  return hasMeaning ? [MEANING, TERMS] : [TERMS];
}

export function collectionOf(dimensions: number | undefined): Schemas["CreateCollection"] {
  // A note scores as its nearest piece. Qdrant's graph is slow to build on such points, and a vault is quick to scan.
  const pieces = { distance: "Cosine", multivector_config: { comparator: "max_sim" }, hnsw_config: { m: 0 } } as const;
  return {
    vectors: dimensions ? { [MEANING]: { size: dimensions, ...pieces } } : {},
    sparse_vectors: { [TERMS]: { modifier: "idf" } },
  };
}

/** Meaning alone misses names and numbers, so its ranking is fused with that of the words. */
export function queryOf(query: string, meaning: number[] | undefined, limit: number): Schemas["QueryRequest"] {
  const byTerms = { query: queryVector(query), using: TERMS };
  if (!meaning) return { ...byTerms, limit };
  const rankings = [byTerms, { query: [meaning], using: MEANING }];
  return {
    prefetch: rankings.map((ranking) => ({ ...ranking, limit: Math.max(limit, FUSED_DEPTH) })),
    query: { fusion: "rrf" },
    limit,
  };
}

/** A batch is stored before the next is embedded, so a failure loses little that was paid for. */
export async function* pointsOf(
  notes: readonly Note[],
  embed: Embedder["embed"] | undefined,
): AsyncGenerator<Schemas["PointStruct"][]> {
  for (const batch of inBatches(notes, embed !== undefined)) {
    const vectors = await embed?.(batch.flatMap(({ pieces }) => pieces));
    yield batch.map(({ id, terms, pieces }) => ({
      id,
      vector: { [TERMS]: terms, ...(vectors && { [MEANING]: vectors.splice(0, pieces.length) }) },
    }));
  }
}

function* inBatches(
  notes: readonly Note[],
  hasMeaning: boolean,
): Generator<{ id: string; terms: SparseVector; pieces: string[] }[]> {
  let batch = [];
  let [termCount, pieceCount] = [0, 0];
  for (const note of notes) {
    const [terms, pieces] = [noteVector(note), hasMeaning ? piecesOf(note) : []];
    batch.push({ id: note.id, terms, pieces });
    termCount += terms.indices.length;
    pieceCount += pieces.length;
    if (termCount < TERMS_PER_REQUEST && pieceCount < PIECES_PER_REQUEST && batch.length < POINTS_PER_REQUEST) continue;
    yield batch;
    batch = [];
    [termCount, pieceCount] = [0, 0];
  }
  if (batch.length > 0) yield batch;
}
