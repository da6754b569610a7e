import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";

/** No shell has expanded a `~` that comes in JSON or from a quoted variable. */
export function hostPath(given: string): string {
  return resolve(given.replace(/^~(?=$|[\\/])/, () => homedir()));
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
  const { code, message } = error as NodeJS.ErrnoException;
  return code ? (REASONS[code] ?? code) : message;
}
