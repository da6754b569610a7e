import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { messageOf, SetupError } from "@are-sim/core";
import { isWithin } from "@are-sim/files";
import picomatch from "picomatch";
import { type Entry, readEntries } from "./entries.ts";
import { realPathOf } from "./real-path.ts";

/** An agent's folder as it was when the run began. */
export type AgentFolder = {
  entries: Entry[];
  /** Where each link that leaves the folder leads, by the link's path. */
  outwardLinks: Record<string, string>;
};

const EXCLUDED = [
  ...[".git", "node_modules", ".venv", "runs", "settings.local.json"],
  ...[
    ".env",
    ".env.*",
    ".npmrc",
    ".pypirc",
    ".netrc",
    ".aws",
    "credentials.json",
    "secrets.*",
    "service-account*.json",
  ],
  ...["*.pem", "*.key", "*.p12", "*.pfx", "id_rsa*", "id_ed25519*"],
  ...["*.png", "*.jpg", "*.jpeg", "*.gif", "*.webp", "*.bmp", "*.tif", "*.tiff", "*.heic", "*.avif"],
  ...["*.mp4", "*.m4v", "*.mov", "*.webm", "*.mkv", "*.avi", "*.pdf", "*.zip"],
];
const RUN_FILES = ["episodes.jsonl", "run.json"];
const GLOB_OPTIONS = { dot: true, nonegate: true, nobrace: true, noextglob: true };

/** Whether a file's or folder's name is kept out of the copy. Secrets are, whatever their case. */
export function excluder(extra: readonly string[]): (name: string) => boolean {
  const isBuiltIn = picomatch(EXCLUDED, { ...GLOB_OPTIONS, nocase: true });
  const isExtra = picomatch(extra.filter(Boolean), GLOB_OPTIONS);
  return (name) => (name !== ".env.example" && isBuiltIn(name)) || isExtra(name);
}

/** `runsDir` and any other run folder are left out, or each run would copy those before it and show the agent its checks. */
export function captureAgentFolder(path: string, exclude: readonly string[], runsDir: string): AgentFolder {
  try {
    const root = realpathSync(path);
    const runs = realPathOf(runsDir);
    const isExcluded = excluder(exclude);
    const holdsRuns = (path: string): boolean =>
      path === runs || RUN_FILES.every((name) => existsSync(join(path, name)));
    const outwardLinks: AgentFolder["outwardLinks"] = {};
    const found = readEntries(root, (name, folder) => isExcluded(name) || holdsRuns(join(root, folder, name)));
    const entries = found.map((entry) => {
      if (entry.link === undefined) return entry;
      const place = join(root, entry.path);
      const target = realPathOf(place);
      // An absolute link would lead from the copy back into the real folder.
      if (isWithin(target, root)) return { ...entry, link: relative(dirname(place), target) || "." };
      outwardLinks[entry.path] = target;
      return entry;
    });
    return { entries, outwardLinks };
  } catch (cause) {
    throw new SetupError(`cannot copy the agent's folder ${path}: ${messageOf(cause)}`, { cause });
  }
}
