import { createEmbedder, type Embedder, type Env } from "@are-sim/agents";
import { messageOf, SetupError } from "@are-sim/core";
import { type Note, titleOf } from "./catalog.ts";
import { splitIntoPieces } from "./pieces.ts";

/** In English, within the 512 tokens that small models take. */
const PIECE_CHARACTERS = 1000;
/** Qdrant holds about a million numbers in one point, and a vector may have 4,096. */
const MOST_PIECES = 100;

/** `undefined` unless the user has named a model, since the text of every note is sent to it. */
export function embedderOf(env: Env): Embedder | undefined {
  const { NOTES_EMBEDDING_MODEL: model, NOTES_EMBEDDING_URL: endpoint, QDRANT_URL } = env;
  if (!model && endpoint) throw new SetupError("NOTES_EMBEDDING_URL needs NOTES_EMBEDDING_MODEL");
  if (!model) return undefined;
  if (!QDRANT_URL) throw new SetupError("NOTES_EMBEDDING_MODEL needs QDRANT_URL, where its vectors are kept");
  try {
    return createEmbedder({ model, endpoint: endpoint || undefined }, env);
  } catch (cause) {
    const why = messageOf(cause).replace("--endpoint", "NOTES_EMBEDDING_URL");
    throw new SetupError(`NOTES_EMBEDDING_MODEL cannot be used: ${why}`, { cause });
  }
}

/** One vector for a long note would blur its subjects, so each piece gets its own, under the note's title. */
export function piecesOf({ path, text }: Note): string[] {
  const pieces = splitIntoPieces(text.slice(0, PIECE_CHARACTERS * MOST_PIECES * 2), PIECE_CHARACTERS);
  return (pieces.length > 0 ? pieces : [""]).slice(0, MOST_PIECES).map((piece) => `${titleOf(path)}\n\n${piece}`);
}
