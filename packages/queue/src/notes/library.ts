import type { Diagnosis, Payer } from "@are-sim/agents";
import { messageOf } from "@are-sim/core";
import { Catalog, type Contents, type Note, type NoteIndex, titleOf } from "./catalog.ts";
import { EmbeddedIndex } from "./embedded-index.ts";
import { QdrantIndex, type QdrantOptions } from "./qdrant-index.ts";
import { NoSuchNote, Vault } from "./vault.ts";

export interface NotesLibraryOptions {
  notesDir: string;
  /** Folders that are neither searched nor read. */
  hiddenDirs: readonly string[];
  /** Without it, the index is kept in memory. */
  qdrant?: QdrantOptions | undefined;
}

export interface Matches {
  hits: Note[];
  searched: number;
  skipped: Contents["skipped"];
}

/** A notes folder and its index. One serves all the tasks of a watcher, and each search sees the folder as it is. */
export class NotesLibrary {
  readonly #options: NotesLibraryOptions;
  readonly #catalog = new Catalog();
  readonly #index: NoteIndex;
  #lastSearch: Promise<unknown> = Promise.resolve();

  constructor(options: NotesLibraryOptions) {
    const { notesDir, hiddenDirs, qdrant } = options;
    this.#options = options;
    this.#index = qdrant ? new QdrantIndex(qdrant, [notesDir, ...[...hiddenDirs].sort()]) : new EmbeddedIndex();
  }

  get knowsMeaning(): boolean {
    return this.#options.qdrant?.embedder !== undefined;
  }

  /** Searches take turns, since each one updates the index. */
  search(query: string, limit: number, payer?: Payer): Promise<Matches> {
    const matches = this.#lastSearch.then(async () => {
      const { notes, skipped } = await this.#catalog.refresh(await this.#openVault());
      const ids = await this.#index.search(notes, query, limit, payer);
      // An index only ranks: what is shown comes from the vault, whatever the index holds.
      return { hits: ids.flatMap((id) => notes.get(id) ?? []), searched: notes.size, skipped };
    });
    this.#lastSearch = matches.catch(() => {});
    return matches;
  }

  /** Reads a note by its path, or by its name as a `[[link]]` gives it. */
  async read(name: string): Promise<{ path: string; text: string }> {
    const vault = await this.#openVault();
    try {
      return await vault.read(name);
    } catch (error) {
      if (!(error instanceof NoSuchNote)) throw error;
    }
    const [path, ...others] = linkTargets(name, (await vault.list()).paths);
    if (!path) throw new Error("There is no such note. Search for it, and pass the path that the search gives.");
    if (others.length > 0) throw new Error(`${others.length + 1} notes have that name. Search for it to get the path.`);
    return vault.read(path);
  }

  async diagnose(): Promise<Diagnosis[]> {
    const found: Diagnosis[] = [];
    try {
      const { notes, skipped } = await new Catalog().refresh(await this.#openVault());
      found.push({ level: "ok", text: `Notes to search in ${this.#options.notesDir}: ${notes.size}` });
      const [first] = skipped;
      if (first) {
        found.push({ level: "warn", text: `Not searched: ${skipped.length}, such as ${first.path}. ${first.reason}` });
      }
    } catch (error) {
      found.push({ level: "fail", text: messageOf(error) });
    }
    return [...found, await this.#diagnoseIndex()];
  }

  async #diagnoseIndex(): Promise<Diagnosis> {
    if (!(this.#index instanceof QdrantIndex)) return { level: "ok", text: "Notes search uses the embedded index" };
    try {
      await this.#index.check();
      const model = this.#options.qdrant?.embedder?.name;
      const how = model ? `, and sends the notes to ${model}` : "";
      return { level: "ok", text: `Notes search uses Qdrant, in the collection ${this.#index.collection}${how}` };
    } catch (error) {
      return { level: "fail", text: `${messageOf(error)} Unset QDRANT_URL to use the embedded index.` };
    }
  }

  #openVault(): Promise<Vault> {
    return Vault.open(this.#options.notesDir, this.#options.hiddenDirs);
  }
}

/** A whole path wins over the end of a longer one. Case and the way an accent is encoded do not count. */
function linkTargets(link: string, paths: readonly string[]): string[] {
  const key = (path: string): string => titleOf(path).normalize("NFC").toLowerCase();
  const wanted = key((/^!?\[\[([^\]|#]+).*\]\]$/.exec(link)?.[1] ?? link).trim());
  const whole = paths.filter((path) => key(path) === wanted);
  return whole.length > 0 ? whole : paths.filter((path) => key(path).endsWith(`/${wanted}`));
}
