import { randomBytes } from "node:crypto";
import { rmSync, truncateSync, writeFileSync } from "node:fs";
import { StorageError, storing } from "@are-sim/core";
import { FILE_MODE } from "./private-files.ts";

const RESERVE_BYTES = 2 ** 17;
/** Traces and artifacts cannot take this part, so that each episode can still say how it ended. */
const FOR_ROWS_BYTES = 2 ** 16;

/** Disk space that a run sets aside. When the disk fills, it goes to the episodes that are under way. */
export class Reserve {
  /** Set once the disk has been found full. No episode should start after that. */
  shortage: StorageError | undefined;
  readonly #path: string;
  #size = 0;

  constructor(path: string) {
    this.#path = path;
  }

  fill(): void {
    this.#size = RESERVE_BYTES;
    try {
      // Zeros would take no room on a disk that compresses.
      writeFileSync(this.#path, randomBytes(RESERVE_BYTES), { mode: FILE_MODE });
    } catch {
      // A small run may fit all the same.
      this.release();
    }
  }

  release(): void {
    this.#shrinkTo(0);
  }

  /** Does `write`, and does it again with more room if the disk is full. Throws a StorageError if that is no help. */
  backing<Value>(path: string, write: () => Value, what?: "a row"): Value {
    try {
      return storing(path, write);
    } catch (error) {
      const kept = what ? 0 : FOR_ROWS_BYTES;
      if (!isFull(error) || this.#size <= kept) throw error;
      this.shortage ??= error;
      this.#shrinkTo(kept);
      return storing(path, write);
    }
  }

  #shrinkTo(size: number): void {
    if (this.#size <= size) return;
    this.#size = size;
    try {
      if (size > 0) truncateSync(this.#path, size);
      else rmSync(this.#path, { force: true });
    } catch {
      // The disk has turned read-only, which the next write reports.
    }
  }
}

function isFull(error: unknown): error is StorageError {
  return error instanceof StorageError && /^(ENOSPC|EDQUOT)$/.test(String((error.cause as NodeJS.ErrnoException).code));
}
