import { closeSync, constants, fsyncSync, ftruncateSync, openSync, writeFileSync } from "node:fs";
import { FILE_MODE } from "./private-files.ts";

const { O_APPEND, O_CREAT, O_EXCL, O_TRUNC, O_WRONLY } = constants;
const OPENINGS = { new: O_CREAT | O_EXCL, anew: O_CREAT | O_TRUNC, existing: 0 };

/** A file that grows by whole lines. A write that fails is taken back, so that the next is not joined to a torn line. */
export class LineFile {
  readonly #descriptor: number;
  #size: number;

  constructor(path: string, opening: keyof typeof OPENINGS, size = 0) {
    this.#descriptor = openSync(path, O_WRONLY | O_APPEND | OPENINGS[opening], FILE_MODE);
    this.#size = size;
  }

  /** In bytes. */
  get size(): number {
    return this.#size;
  }

  append(lines: string): void {
    try {
      writeFileSync(this.#descriptor, lines);
    } catch (error) {
      ftruncateSync(this.#descriptor, this.#size);
      throw error;
    }
    this.#size += Buffer.byteLength(lines);
  }

  sync(): void {
    fsyncSync(this.#descriptor);
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
