import type { Message, ModelRequest } from "@are-sim/core";

/** No context is smaller, so a lower count is a placeholder, or leaves out what the server had cached. */
const SMALLEST_CONTEXT = 1024;
/** Tokenizers give a word at least one token. This leaves room for the few that join common words. */
const TOKENS_PER_WORD = 0.7;
/** Scripts with no spaces have at most a few characters to a token. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,3}|[\p{L}\p{M}\p{N}]+/gu;

/** The fewest tokens that a request can have, if the server has counted fewer, and so cannot have read all of it. */
export function tokensIfCut({ system = "", messages }: ModelRequest, counted: number): number | undefined {
  if (counted < SMALLEST_CONTEXT) return undefined;
  const texts = [system, ...messages.flatMap(textsOf)];
  // A word takes two characters with its space, which spares most requests the count.
  if (texts.reduce((sum, { length }) => sum + length, 0) * TOKENS_PER_WORD < 2 * counted) return undefined;
  const fewest = Math.floor(wordsIn(texts) * TOKENS_PER_WORD);
  return counted < fewest ? fewest : undefined;
}

function textsOf(message: Message): string[] {
  if (message.role === "tool") return message.results.map(({ text }) => text);
  return [message.text];
}

function wordsIn(texts: readonly string[]): number {
  return texts.reduce((sum, text) => sum + (text.match(WORD)?.length ?? 0), 0);
}
