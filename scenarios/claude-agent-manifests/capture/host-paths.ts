import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { expandHome, type UnreadableFile } from "are-sim/files";

export function hostPath(given: string): string {
  return resolve(expandHome(given));
}

/** The nearest folder that holds a `.git`, from this one up. */
export function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === dirname(folder) ? undefined : repositoryOf(dirname(folder));
}

/** Without links, as far as it exists. */
export function realPathOf(location: string): string {
  return existsSync(location) ? realpathSync.native(location) : join(realPathOf(dirname(location)), basename(location));
}

/** Code scanning wants paths from the root of the repository. Empty for a folder that is in none. */
export function repositoryPrefixOf(folder: string): string {
  const real = realPathOf(folder);
  const root = repositoryOf(real) ?? real;
  return root === real ? "" : `${relative(root, real).replaceAll(sep, "/")}/`;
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
