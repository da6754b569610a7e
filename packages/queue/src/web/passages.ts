import { shortLine, splitIntoPieces } from "../notes/pieces.ts";
import { TextIndex } from "../notes/text-index.ts";

const PASSAGE_CHARACTERS = 700;
const MOST_PASSAGES = 8;
/** So that one long page cannot crowd out those that disagree with it. */
const MOST_PER_SOURCE = 3;

export interface Passage {
  title: string;
  url: string;
  /** Where the words were seen: a search engine's summary may be older than the page, or not on it at all. */
  origin: "page" | "search summary";
  text: string;
}

/** Splits the texts into passages, and gives those that match the question best. */
export async function bestPassages(question: string, texts: readonly Passage[]): Promise<Passage[]> {
  const passages = texts.flatMap((source) =>
    splitIntoPieces(source.text, PASSAGE_CHARACTERS).map((piece) => ({
      ...source,
      text: shortLine(piece, PASSAGE_CHARACTERS),
    })),
  );
  const index = new TextIndex();
  await index.hold(passages.map(({ text }, position) => ({ id: String(position), title: "", text })));
  const best: Passage[] = [];
  for (const id of index.search(question)) {
    const passage = passages[Number(id)];
    if (!passage || best.some(({ text }) => text.includes(passage.text))) continue;
    if (best.filter(({ url }) => url === passage.url).length < MOST_PER_SOURCE) best.push(passage);
    if (best.length === MOST_PASSAGES) break;
  }
  return best;
}
