import { constants } from "node:fs";
import { open, readdir, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { isSecretName, withoutKeys } from "./secrets.ts";

const NOTE_ENDING = /\.(?:md|markdown|txt)$/i;
const LARGEST_NOTE_MIB = 4;
export const LARGEST_NOTE_BYTES = LARGEST_NOTE_MIB * 2 ** 20;

export class NoSuchNote extends Error {}

/** The notes folder as it is now, and the one place that decides which of its files may be seen. */
export class Vault {
  private constructor(
    readonly root: string,
    private readonly rootAsGiven: string,
    private readonly hiddenDirs: readonly string[],
  ) {}

  /** Links are resolved anew each time, because a hidden folder may be made or moved while a watcher runs. */
  static async open(notesDir: string, hiddenDirs: readonly string[]): Promise<Vault> {
    const root = await realpath(notesDir).catch(() => undefined);
    if (!root || !(await stat(root)).isDirectory()) {
      throw new Error(`There is no notes folder at ${notesDir}. Create it, or set NOTES_DIR.`);
    }
    const hidden = await Promise.all(hiddenDirs.map((dir) => realpath(dir).catch(() => resolve(dir))));
    if (hidden.some((dir) => isWithin(dir, root))) {
      throw new Error(
        "The notes folder lies within a folder that is closed to the notes tools, such as the queue's. Move one of them.",
      );
    }
    return new Vault(root, notesDir, hidden);
  }

  /** Every note, and the folders that could not be listed. Links are passed over: a target inside is listed anyway. */
  async list(): Promise<{ paths: string[]; unlisted: string[] }> {
    const paths: string[] = [];
    const unlisted: string[] = [];
    const folders = [""];
    for (const folder of folders) {
      const entries = await readdir(join(this.root, folder), { withFileTypes: true }).catch(() => undefined);
      if (!entries) unlisted.push(`${folder}/`);
      for (const entry of entries ?? []) {
        const path = join(folder, entry.name);
        if (this.whyClosed(path)) continue;
        if (entry.isDirectory()) folders.push(path);
        else if (entry.isFile() && NOTE_ENDING.test(path)) paths.push(path);
      }
    }
    return { paths: paths.sort(), unlisted };
  }

  /** Both the name that was asked for and the file it leads to must be open to the agent. */
  async read(asked: string): Promise<{ path: string; text: string }> {
    const base = isAbsolute(asked) && isWithin(this.rootAsGiven, asked) ? this.rootAsGiven : this.root;
    const named = relative(base, resolve(base, asked));
    this.refuseIfClosed(named);
    const real = await realpath(join(this.root, named)).catch(() => undefined);
    if (!real || (await stat(real)).isDirectory()) throw new NoSuchNote();
    const path = relative(this.root, real);
    this.refuseIfClosed(path);
    if (!NOTE_ENDING.test(path)) throw new Error("Refused: only .md, .markdown and .txt files are notes.");
    return { path, text: withoutKeys(await readText(real)) };
  }

  private refuseIfClosed(path: string): void {
    const reason = this.whyClosed(path);
    if (reason) throw new Error(`Refused: ${reason}.`);
  }

  private whyClosed(path: string): string | undefined {
    const names = path.split(sep);
    if (names[0] === "..") return "that path leads out of the notes folder";
    if (names.some((name) => name.startsWith("."))) return "files and folders that start with a dot are not notes";
    if (names.some(isSecretName)) return "its name suggests that it holds secrets";
    const full = join(this.root, path);
    if (this.hiddenDirs.some((dir) => isWithin(dir, full))) return "that folder is closed to the notes tools";
    return undefined;
  }
}

function isWithin(folder: string, path: string): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}

async function readText(path: string): Promise<string> {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch((error) => {
    throw new Error(`The note could not be opened (${error.code}).`);
  });
  try {
    const info = await file.stat();
    if (!info.isFile()) throw new Error("Refused: that is not a regular file.");
    if (info.size > LARGEST_NOTE_BYTES) throw new Error(`The note is over the limit of ${LARGEST_NOTE_MIB} MiB.`);
    const text = new TextDecoder().decode(await file.readFile());
    if (text.includes("\0")) throw new Error("The note is not UTF-8 text. It may be binary, or saved as UTF-16.");
    return text.replace(/\r\n?/g, "\n");
  } finally {
    await file.close();
  }
}
