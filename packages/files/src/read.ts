import { closeSync, constants, openSync, readFileSync, statSync } from "node:fs";
import { validText } from "@are-sim/core/decode";
import { messageOf, SetupError } from "@are-sim/core/errors";
import { sizeText } from "./limits.ts";
import { parseJson } from "./parse-json.ts";

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: "file not found",
  ENOTDIR: "a part of its path is not a folder",
  EACCES: "permission denied",
  EPERM: "permission denied",
  ELOOP: "a loop of links",
};

/** A file is missing, past a limit or damaged. */
export class UnreadableFile extends SetupError {
  /** What is wrong, without the path. */
  readonly reason: string;
  /** The system's, such as ENOENT, if it was the system that refused. */
  readonly code: string | undefined;

  constructor(path: string, cause: unknown) {
    const { code, syscall } = cause as { code?: string; syscall?: string };
    const reason = syscall && code ? (REASONS[code] ?? code) : messageOf(cause);
    super(`cannot read ${path}: ${reason}`, { cause });
    this.reason = reason;
    this.code = syscall && code;
  }
}

/** Whatever `read` throws becomes an error that names the file. */
export function reading<Value>(path: string, read: () => Value): Value {
  try {
    return read();
  } catch (cause) {
    throw cause instanceof UnreadableFile ? cause : new UnreadableFile(path, cause);
  }
}

/** Refuses all but a regular file of at most `maxBytes`, without opening it. Returns its size. */
export function checkFile(path: string, maxBytes: number): number {
  return reading(path, () => {
    const stats = statSync(path);
    if (!stats.isFile()) {
      const kind = stats.isDirectory() ? "a folder" : stats.isFIFO() ? "a pipe" : "a device or a socket";
      throw new Error(`it is ${kind}, not a regular file; put a file in its place`);
    }
    if (stats.size > maxBytes)
      throw new Error(`it is over the limit of ${sizeText(maxBytes)}; check that it is the right file, or shorten it`);
    return stats.size;
  });
}

export function openFile(path: string, maxBytes: number, { followsLink = true } = {}): number {
  checkFile(path, maxBytes);
  // Without O_NONBLOCK, a pipe that has taken the file's place since would wait for ever.
  const flags = constants.O_RDONLY | constants.O_NONBLOCK | (followsLink ? 0 : constants.O_NOFOLLOW);
  return reading(path, () => openSync(path, flags));
}

/** A file's bytes. It throws an `UnreadableFile` for one that cannot be read or has over `maxBytes`. */
export function readBytes(path: string, maxBytes: number, options?: { followsLink?: boolean }): Uint8Array {
  const descriptor = openFile(path, maxBytes, options);
  try {
    return reading(path, () => readFileSync(descriptor));
  } finally {
    closeSync(descriptor);
  }
}

/** The same text whether the file has a byte order mark, CRLF or UTF-16. */
export function readText(path: string, maxBytes: number): string {
  return reading(path, () => validText(readBytes(path, maxBytes)));
}

/** The value in a JSON file of up to `maxBytes`. It throws an `UnreadableFile` that says what is wrong. */
export function readJson(path: string, maxBytes: number): unknown {
  return reading(path, () => parseJson(readText(path, maxBytes)));
}
