import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Installs the tools if they are missing or, with `whenStale`, older than the lock file. */
export function install({ whenStale = false } = {}) {
  const isStale = whenStale && changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json");
  if (changedAt("node_modules/typescript") && !isStale) return;
  // The flags undo what a global install from a git URL hands down.
  const flags = ["--global=false", "--location=project", "--prefix", root, "--include=dev", "--ignore-scripts"];
  execFileSync("npm", ["ci", ...flags], { cwd: root, stdio: ["ignore", 2, 2] });
}
