import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { expandHome, type UnreadableFile } from "are-sim/files";

export function hostPath(given: string): string {
  return resolve(expandHome(given));
}

/** Code scanning wants paths from the root of the repository. Empty for a folder that is in none. */
export function repositoryPrefixOf(folder: string): string {
  const real = realpathSync(folder);
  for (let root = real; root !== dirname(root); root = dirname(root)) {
    if (existsSync(join(root, ".git"))) return root === real ? "" : `${relative(root, real).replaceAll(sep, "/")}/`;
  }
  return "";
}

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "not a folder",
  EACCES: "permission denied",
  EPERM: "permission denied",
  ELOOP: "a loop of links",
};

/** Without the host's path, which must not reach a fingerprint. */
export function reasonOf(error: unknown): string {
  const { code, message, reason = message } = error as UnreadableFile;
  return code ? (REASONS[code] ?? code) : reason;
}
