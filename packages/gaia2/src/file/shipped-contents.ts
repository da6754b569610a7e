import { MAX_BYTES, readBytes } from "@are-sim/files";
import type { FetchFile, SendFile } from "@are-sim/runner";
import type { StoredFiles } from "./file-contents.ts";

/** By their paths in the sandbox, the hashes of the contents of a scenario's files. */
export type ShippedContents = Record<string, string>;

export async function sendContents(stored: StoredFiles, send: SendFile): Promise<ShippedContents> {
  for (const { file, sha256 } of Object.values(stored)) await send(sha256, () => readBytes(file, MAX_BYTES.areFile));
  return Object.fromEntries(Object.entries(stored).map(([path, { sha256 }]) => [path, sha256]));
}

/** Every path in the result is the worker's own choice. */
export async function fetchContents(shipped: ShippedContents, fetch: FetchFile): Promise<StoredFiles> {
  const stored = new Map<string, StoredFiles[string]>();
  for (const [path, sha256] of Object.entries(shipped)) stored.set(path, { file: await fetch(sha256), sha256 });
  return Object.fromEntries(stored);
}
