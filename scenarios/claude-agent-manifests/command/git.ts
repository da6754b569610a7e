import { spawnSync } from "node:child_process";
import { SetupError } from "are-sim/files";
import { LIMITS } from "../fleet/limits.ts";

/** Nothing if git refuses. */
function git(folder: string, args: readonly string[], input?: string): Buffer | undefined {
  // A repository's own config can name a program for git to run as its file monitor.
  const { status, stdout, error } = spawnSync("git", ["-c", "core.fsmonitor=false", ...args], {
    ...{ cwd: folder, input },
    maxBuffer: LIMITS.jsonBytes,
  });
  if (error) throw new SetupError(`--since needs git, which failed: ${error.message}`);
  return status === 0 ? stdout : undefined;
}

/** Where the branch left `ref`, so that what `ref` has gained since is not blamed on the branch. */
export function baseCommit(folder: string, ref: string, warn: (message: string) => void): string {
  const line = (...args: string[]): string | undefined => git(folder, args)?.toString().trim();
  const commit = line("rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
  if (!commit) {
    if (!line("rev-parse", "--git-dir"))
      throw new SetupError(`--since needs a git repository, and git finds none that it trusts at ${folder}`);
    throw new SetupError(
      `--since: the repository has no commit ${ref}; fetch it, or in GitHub Actions set fetch-depth: 0`,
    );
  }
  // While a merge is being committed, the files hold what the other side brought too.
  const merging = line("rev-parse", "--verify", "--quiet", "MERGE_HEAD");
  const shared = line("merge-base", commit, "HEAD", ...(merging ? [merging] : []));
  if (!shared) warn(`${ref} shares no history with HEAD in this clone, so the comparison is with its last commit`);
  return shared ?? commit;
}

export function fileAt(folder: string, commit: string, path: string): Buffer | undefined {
  return git(folder, ["cat-file", "blob", `${commit}:./${path}`]);
}

/** Tells whether a path is untracked and ignored, as a settings.local.json usually is. */
export function ignoredByGit(folder: string): (path: string) => boolean {
  const listed = git(folder, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const entries = new Set(listed?.toString().split("\0"));
  return (path) =>
    entries.has(path) ||
    entries.has("./") ||
    Array.from(path.matchAll(/\//g)).some(({ index }) => entries.has(path.slice(0, index + 1)));
}
