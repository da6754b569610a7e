import { type Note, type NoteIndex, titleOf } from "./catalog.ts";
import { TextIndex } from "./text-index.ts";

/** The default index, which lives in the watcher's memory. */
export class EmbeddedIndex implements NoteIndex {
  readonly #index = new TextIndex();

  async search(notes: ReadonlyMap<string, Note>, query: string, limit: number): Promise<string[]> {
    await this.#index.hold([...notes.values()].map(({ id, path, text }) => ({ id, title: titleOf(path), text })));
    return this.#index.search(query).slice(0, limit);
  }
}
