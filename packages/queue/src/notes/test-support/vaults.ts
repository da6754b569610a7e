import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { folderOf, writeAt } from "../../../../../test-support/folder.ts";
import { Notes, NotesLibrary } from "../index.ts";

/** A vault in a folder of its own, so that `../` is a place of the test's too. */
export function vault(files = {}, qdrant = undefined) {
  const outer = folderOf();
  const at = (path) => join(outer, "vault", path);
  const write = (path, content) => writeAt(at(path), content);
  mkdirSync(at(""));
  for (const [path, content] of Object.entries(files)) write(path, content);
  const options = { notesDir: at(""), hiddenDirs: [at("inbox/queue")], qdrant };
  const library = new NotesLibrary(options);
  const notes = new Notes(library);
  const find = async (query) => (await library.search(query, 50)).hits.map(({ path }) => path);
  return { at, write, options, library, notes, find };
}
