import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { messageOf, SetupError } from "@are-sim/core";
import { isWithin } from "@are-sim/grading";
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
  ...["*.png", "*.jpg", "*.jpeg", "*.gif", "*.pdf", "*.mp4", "*.zip"],
];
const GLOB_OPTIONS = { dot: true, nonegate: true, nobrace: true, noextglob: true };

/** Whether a file's or folder's name is kept out of the copy. Secrets are, whatever their case. */
export function excluder(extra: readonly string[]): (name: string) => boolean {
  const isBuiltIn = picomatch(EXCLUDED, { ...GLOB_OPTIONS, nocase: true });
  const isExtra = picomatch(extra.filter(Boolean), GLOB_OPTIONS);
  return (name) => name !== ".env.example" && (isBuiltIn(name) || isExtra(name));
}

/** `runsDir` is left out under any name, or each run would copy all those before it. */
export function captureAgentFolder(path: string, exclude: readonly string[], runsDir: string): AgentFolder {
  try {
    const root = realpathSync(path);
    const runs = realPathOf(runsDir);
    const [runsName = ""] = runs !== root && isWithin(runs, root) ? relative(root, runs).split("/").slice(-1) : [];
    const isExcluded = excluder(exclude);
    const entries = readEntries(root, (name) => name === runsName || isExcluded(name));
    const targets = entries.flatMap((entry) =>
      entry.link === undefined ? [] : [[entry.path, realPathOf(join(root, entry.path))] as const],
    );
    return { entries, outwardLinks: Object.fromEntries(targets.filter(([, target]) => !isWithin(target, root))) };
  } catch (cause) {
    throw new SetupError(`cannot copy the agent's folder ${path}: ${messageOf(cause)}`, { cause });
  }
}
