import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { Volume } from "memfs";
import { decodeText, isText } from "../decode.ts";
import type { FileVersions } from "../world/app.ts";

/** A file or folder in the sandbox. */
export interface FileInfo {
  /** From the root of the sandbox, with no leading slash. */
  name: string;
  type: "file" | "directory";
  size: number;
  /** Virtual time of the last write. */
  mtime: number;
}

const MAX_TOTAL_BYTES = 2 ** 30;
/** Each takes over a kilobyte of memory, however little it holds. */
const MAX_ENTRIES = 200_000;
const MAX_PATH_LENGTH = 4096;
const MAX_PATH_DEPTH = 128;

/** In place of the host's, which memfs would ask for its folder and its user at each call. */
const SANDBOX_PROCESS = { cwd: () => "/", platform: "linux", env: {}, emitWarning: () => {} };

/** Text that is already clean needs no normalising, and most paths are. */
const UNCLEAN_PATH = /^$|(?:^|\/)\.{0,2}(?:\/|$)/;

/** UTF-8 cannot hold one. */
const LONE_SURROGATE = /\p{Cs}/u;

/** A path as the sandbox spells it: from the root, with no leading slash. `..` stops at the root. */
export function sandboxPath(path: string): string {
  if (path.length > MAX_PATH_LENGTH) throw new Error(`a path may have at most ${MAX_PATH_LENGTH} characters`);
  if (path.includes("\0")) throw new Error("a path cannot hold a null character");
  return UNCLEAN_PATH.test(path) ? posix.resolve("/", path).slice(1) : path;
}

/**
 * memfs, made safe for agents. It has no links, since memfs follows them when it deletes and moves, and it keeps
 * times of its own, since memfs reads the real clock.
 */
export class SandboxVolume {
  readonly #volume = Volume.fromJSON({}, "/", { process: SANDBOX_PROCESS });
  readonly #entries = new Map<string, FileInfo>([["", { name: "", type: "directory", size: 0, mtime: 0 }]]);
  /** A file that was written whole as text is read with no copy, and the log shares the one string. */
  readonly #texts = new WeakMap<Readonly<FileInfo>, string>();
  readonly #clock: () => number;
  #totalBytes = 0;
  /** While changes are tracked: what each file held before it was first touched. */
  #originals: Map<string, Uint8Array | undefined> | undefined;

  constructor(clock: () => number) {
    this.#clock = clock;
  }

  track(): () => FileVersions[] {
    const originals = new Map<string, Uint8Array | undefined>();
    this.#originals = originals;
    return () => Array.from(originals, ([path, before]) => ({ path, before, after: this.#bytesOf(path) }));
  }

  find(path: string): Readonly<FileInfo> | undefined {
    return this.#entries.get(sandboxPath(path));
  }

  stat(path: string): Readonly<FileInfo> {
    return this.find(path) ?? refuse(path, "no such file or folder");
  }

  read(path: string): Uint8Array {
    const { name, type } = this.stat(path);
    if (type === "directory") refuse(path, "is a folder");
    return this.#volume.readFileSync(`/${name}`) as Buffer;
  }

  readText(path: string): string {
    const known = this.#texts.get(this.stat(path));
    if (known !== undefined) return known;
    const bytes = this.read(path);
    if (!isText(bytes)) refuse(path, `is not text (${bytes.length} bytes)`);
    // What was written as text comes back as it was, with any byte order mark.
    return isUtf8(bytes) ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString() : decodeText(bytes);
  }

  /** Creates the folders that lead to it. */
  write(path: string, content: string | Uint8Array, append = false): void {
    const name = sandboxPath(path);
    const old = this.#entries.get(name);
    if (old?.type === "directory") refuse(path, "is a folder");
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    const size = bytes.length + (append ? (old?.size ?? 0) : 0);
    const totalBytes = this.#totalBytes + size - (old?.size ?? 0);
    if (totalBytes > MAX_TOTAL_BYTES) throw new Error(`${path}: the sandbox is full (${MAX_TOTAL_BYTES} bytes)`);
    if (!old) {
      this.#requireRoomFor(name);
      this.makeFolder(parentOf(name));
    }
    this.#touch(name);
    this.#volume.writeFileSync(`/${name}`, bytes, { flag: append ? "a" : "w" });
    this.#totalBytes = totalBytes;
    const entry: FileInfo = { name, type: "file", size, mtime: this.#clock() };
    this.#entries.set(name, entry);
    if (typeof content === "string" && !append && !LONE_SURROGATE.test(content)) this.#texts.set(entry, content);
  }

  makeFolder(path: string): void {
    const name = sandboxPath(path);
    const old = this.#entries.get(name);
    if (old?.type === "file") refuse(name, "is a file, not a folder");
    if (old) return;
    requireShallow(name);
    this.#requireRoomFor(name);
    this.makeFolder(parentOf(name));
    this.#volume.mkdirSync(`/${name}`);
    this.#entries.set(name, { name, type: "directory", size: 0, mtime: this.#clock() });
  }

  /** What a folder holds, by name; or the file itself. */
  list(path: string): Readonly<FileInfo>[] {
    const entry = this.stat(path);
    if (entry.type === "file") return [entry];
    const names = this.#volume.readdirSync(`/${entry.name}`) as string[];
    return names.sort().map((name) => this.stat(`${entry.name}/${name}`));
  }

  /** All that lies under a folder, each folder before what it holds; or the file itself. */
  walk(path: string): Readonly<FileInfo>[] {
    return this.list(path).flatMap((entry) => (entry.type === "file" ? entry : [entry, ...this.walk(entry.name)]));
  }

  remove(path: string, recursive: boolean): void {
    const entry = this.stat(path);
    if (entry.name === "") throw new Error("the root cannot be removed");
    const doomed = this.#withContents(entry);
    if (doomed.length > 1 && !recursive) throw new Error(`${path}: the folder is not empty; pass recursive: true`);
    for (const { name } of doomed) this.#touch(name);
    this.#volume.rmSync(`/${entry.name}`, { recursive: true });
    for (const { name, size } of doomed) {
      this.#entries.delete(name);
      this.#totalBytes -= size;
    }
  }

  /** As `mv` does: into the target if that is a folder, and over it if both are files. */
  move(from: string, to: string): void {
    const source = this.stat(from);
    const intoFolder = this.find(to)?.type === "directory" || to.endsWith("/");
    const target = sandboxPath(intoFolder ? `${to}/${posix.basename(source.name)}` : to);
    if (target === source.name) return;
    // memfs would make the folder vanish, or overwrite a full one, without a word.
    if (source.name === "" || target.startsWith(`${source.name}/`)) throw new Error(`${from} cannot move into itself`);
    const old = this.find(target);
    if (old && (old.type === "directory" || source.type === "directory")) refuse(target, "already exists");
    const moved = this.#withContents(source).map((entry) => ({
      entry,
      name: target + entry.name.slice(source.name.length),
    }));
    for (const { name } of moved) requireShallow(sandboxPath(name));

    this.makeFolder(parentOf(target));
    if (old) this.remove(target, false);
    for (const { entry, name } of moved) for (const each of [entry.name, name]) this.#touch(each);
    this.#volume.renameSync(`/${source.name}`, `/${target}`);
    for (const { entry, name } of moved) {
      this.#entries.delete(entry.name);
      this.#entries.set(name, { ...entry, name });
    }
  }

  #touch(name: string): void {
    if (this.#originals && !this.#originals.has(name)) this.#originals.set(name, this.#bytesOf(name));
  }

  #bytesOf(name: string): Uint8Array | undefined {
    return this.#entries.get(name)?.type === "file" ? this.read(name) : undefined;
  }

  #requireRoomFor(name: string): void {
    if (this.#entries.size > MAX_ENTRIES) refuse(name, `the sandbox is full (${MAX_ENTRIES} files and folders)`);
  }

  #withContents(entry: Readonly<FileInfo>): Readonly<FileInfo>[] {
    return entry.type === "file" ? [entry] : [entry, ...this.walk(entry.name)];
  }
}

function parentOf(name: string): string {
  return name.slice(0, Math.max(0, name.lastIndexOf("/")));
}

function requireShallow(name: string): void {
  if (name.split("/").length > MAX_PATH_DEPTH) throw new Error(`folders may be nested ${MAX_PATH_DEPTH} deep at most`);
}

function refuse(path: string, reason: string): never {
  throw new Error(`${path}: ${reason}`);
}
