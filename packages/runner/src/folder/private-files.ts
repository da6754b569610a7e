import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** A run folder holds copies of private inputs, so all in it is for its owner alone. */
export const FILE_MODE = 0o600;
export const FOLDER_MODE = 0o700;

/** A reader, or a crash, finds the old file or the new one and never half of either. */
export function writeWhole(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true, mode: FOLDER_MODE });
  writeFileSync(`${path}.partial`, content, { mode: FILE_MODE });
  renameSync(`${path}.partial`, path);
}
