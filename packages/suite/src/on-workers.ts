import { readFileSync } from "node:fs";
import { basename, posix } from "node:path";
import { SetupError } from "@are-sim/core";
import { shaped } from "@are-sim/files";
import {
  type EpisodeSpec,
  type FetchFile,
  type Reception,
  type RunFolder,
  type RunPlan,
  redactedBase64,
  type Shipment,
  stemOf,
} from "@are-sim/runner";
import * as z from "zod";
import type { Suite, Task } from "./file/suite.ts";
import { worksOnDisk } from "./suite-settings.ts";
import type { AgentFolder } from "./workspace/agent-folder.ts";
import { type Entry, haveSameContent, type Twins } from "./workspace/entries.ts";
import { entryShape, leadsOutside, requireInside } from "./workspace/foreign-entries.ts";
import { SavedWorkspace, startShape } from "./workspace/saved-workspace.ts";
import { startingFiles } from "./workspace/starting-files.ts";

/** A file that the agent left as it was comes back as its path alone. */
const returnedShape = z.object({ start: startShape, end: z.array(z.union([z.string(), entryShape])) });

const CONFINED_TOOL = /^(Read|Glob|Grep|Write|Edit|MultiEdit|NotebookEdit|TodoWrite|Skill)(\([^(),]*\))?$/;

export function shipSuite(suite: Suite, { cases }: RunPlan, folder: RunFolder): Shipment {
  const key = cases[0]?.inputs as string;
  const agentFolder = folder.readInputs(key) as AgentFolder;
  const twins: Twins = new Map();
  return {
    sendShared: (send) => send(key, () => JSON.stringify(agentFolder)),
    store(spec, returned) {
      const { start, end } = shaped(returnedShape, returned);
      const unchanged = startOf(agentFolder, suite, spec);
      const entries = end.flatMap((entry) => (typeof entry === "string" ? (unchanged.get(entry) ?? []) : entry));
      requireInside(entries);
      savedIn(folder, suite, spec, twins).saveCopy(start, entries);
    },
  };
}

/** Only with `isTrusted` may a suite have Claude Code run commands on the worker, or reach its files. */
export async function receiveSuite(
  suite: Suite,
  plan: RunPlan,
  fetch: FetchFile,
  isTrusted: boolean,
): Promise<Reception> {
  const reach = worksOnDisk(plan) && !isTrusted ? refuseReach : () => {};
  reach(reachOf(suite));
  requireInside([{ path: basename(suite.path) }]);
  const agentFolder: AgentFolder = JSON.parse(readFileSync(await fetch(plan.cases[0]?.inputs as string), "utf8"));
  for (const task of suite.tasks) {
    const { entries } = startingFiles(agentFolder, suite, task);
    requireInside(entries);
    const link = entries.find(leadsOutside);
    reach(link && `the link ${link.path}`);
    // Settings are found by their plain path, so another spelling would get past the check of them.
    const odd = entries.find(({ path }) => /\.claude/i.test(path) && posix.normalize(path) !== path);
    reach(odd && `the path ${odd.path}`);
  }
  return {
    // These are the inputs that were checked, whichever a job names.
    unpack: async () => ({ inputs: agentFolder }),
    collect(spec, folder) {
      const { start, end } = savedIn(folder, suite, spec).read();
      const before = startOf(agentFolder, suite, spec);
      const shorten = (entry: Entry): string | Entry => {
        const { path, base64, isExecutable } = entry;
        if (haveSameContent(entry, before.get(path)) && isExecutable === before.get(path)?.isExecutable) return path;
        return base64 ? { ...entry, base64: redactedBase64(Buffer.from(base64, "base64"), folder.redact) } : entry;
      };
      return { start: { ...start }, end: end.map(shorten) };
    },
  };
}

function reachOf({ allowed_tools, trusted_settings, setting_sources, tasks }: Suite): string | undefined {
  const tool = allowed_tools.find((each) => !CONFINED_TOOL.test(each));
  if (tool !== undefined) return `the tool ${tool}`;
  if (trusted_settings.length > 0) return "trusted_settings";
  if (setting_sources.trim() !== "project") return "setting_sources";
  return tasks.some(({ openPaths }) => openPaths.length > 0) ? "paths outside the workspace" : undefined;
}

function refuseReach(cause: string | undefined): void {
  if (cause)
    throw new SetupError(`the suite can act on its host, by ${cause}, and it was not started with --trust-suites`);
}

function startOf(agentFolder: AgentFolder, suite: Suite, { scenario }: EpisodeSpec): Map<string, Entry> {
  const task = suite.tasks.find(({ id }) => id === scenario) as Task;
  return new Map(startingFiles(agentFolder, suite, task).entries.map((entry) => [entry.path, entry]));
}

function savedIn(folder: RunFolder, suite: Suite, spec: EpisodeSpec, twins?: Twins): SavedWorkspace {
  return new SavedWorkspace(folder, stemOf(spec), basename(suite.path), twins);
}
