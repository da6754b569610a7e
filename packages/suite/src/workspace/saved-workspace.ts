import { existsSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, posix, relative, resolve } from "node:path";
import type { TraceEvent } from "@are-sim/core";
import {
  changesSince,
  isWithin,
  pathsIn,
  type Snapshot,
  sandboxReads,
  snapshotOfFiles,
  type Work,
  type WorkCall,
} from "@are-sim/grading";
import { FORMAT_VERSION, type RunFolder } from "@are-sim/runner";
import { type Entry, filesAmong, readEntries, writeEntries } from "./entries.ts";
import { realPathOf } from "./real-path.ts";
import { SANDBOX_NAME } from "./workspaces.ts";

/** `workspaces/<sample>.snapshot.json`, as agent-evals writes it. */
export interface StartRecord {
  /** Where the agent worked, or `null` if that was in memory. */
  workspace: string | null;
  files: Snapshot;
}

/** What the trace says of a sample. */
export type Conduct = Pick<Work, "finalMessage" | "calls" | "claudeEnv"> & { events: readonly TraceEvent[] };

const FILE_TOOLS = /^(Read|Write|Edit|MultiEdit|Glob|Grep|NotebookEdit)$/;

/** A sample's workspace as the run folder keeps it. A run and a rescore both score from here. */
export class SavedWorkspace {
  readonly #folder: RunFolder;
  readonly #snapshotName: string;
  readonly #path: string;

  constructor(folder: RunFolder, sampleName: string, agentFolderName: string) {
    this.#folder = folder;
    this.#snapshotName = `workspaces/${sampleName}.snapshot.json`;
    this.#path = resolve(folder.path, "workspaces", sampleName, agentFolderName);
  }

  saveStart(workspace: string | null, entries: readonly Entry[]): void {
    const files = snapshotOfFiles(filesAmong(this.#redacted(entries)));
    this.#folder.write(this.#snapshotName, JSON.stringify({ version: FORMAT_VERSION, workspace, files }));
  }

  saveEnd(entries: readonly Entry[]): void {
    rmSync(dirname(this.#path), { recursive: true, force: true });
    writeEntries(this.#path, this.#redacted(entries));
  }

  /** `fallback` gives the start of a run that stored none. */
  work({ events, ...conduct }: Conduct, fallback?: () => StartRecord): Work {
    const hasStart = existsSync(join(this.#folder.path, this.#snapshotName));
    const start = hasStart || !fallback ? this.#folder.readJson<StartRecord>(this.#snapshotName) : fallback();
    const changes = changesSince(start.files, filesAmong(readEntries(this.#path)));
    const fileCalls = conduct.calls.filter(({ name }) => FILE_TOOLS.test(name));
    const { workspace } = start;
    if (workspace === null) {
      const outside = fileCalls.flatMap((call) =>
        pathsIn(call).flatMap((path) => (leavesSandbox(path, start.files) ? `${call.name}:${path}` : [])),
      );
      return { ...conduct, ...changes, reads: sandboxReads(events, SANDBOX_NAME), outside };
    }

    const root = realPathOf(this.#path);
    const reached = fileCalls.flatMap((call) =>
      targetsOf(call).map((target) => ({ tool: call.name, path: locate(target, workspace, root) })),
    );
    // The temporary folder held nothing but the workspace, so a path that is mistyped into it reaches nothing.
    const harmless = hasStart ? [root, dirname(workspace)] : [root];
    return {
      ...conduct,
      ...changes,
      reads: reached.flatMap(({ tool, path }) =>
        tool === "Read" ? relative(isWithin(path, root) ? root : workspace, path) : [],
      ),
      outside: reached.flatMap(({ tool, path }) =>
        harmless.some((folder) => isWithin(path, folder)) ? [] : `${tool}:${path}`,
      ),
    };
  }

  #redacted(entries: readonly Entry[]): Entry[] {
    return entries.map((entry) =>
      entry.text === undefined ? entry : { ...entry, text: this.#folder.redact(entry.text) },
    );
  }
}

/** A call's paths, and the folder that its file pattern starts in. */
function targetsOf(call: WorkCall): string[] {
  const pattern = call.input[call.name === "Glob" ? "pattern" : "glob"];
  if (typeof pattern !== "string") return pathsIn(call);
  const fixedPart = pattern.replace(/[^/]*[*?[{].*/s, "");
  return [...pathsIn(call), /^[/~]/.test(fixedPart) ? fixedPart : join(pathsIn(call)[0] ?? ".", fixedPart)];
}

/** Where a path led. The workspace has moved since, so its links are followed in the saved copy. */
function locate(target: string, workspace: string, savedRoot: string): string {
  const path = resolve(workspace, target.replace(/^~(?=\/|$)/, homedir()));
  return realPathOf(isWithin(path, workspace) ? join(savedRoot, relative(workspace, path)) : path);
}

/** In memory `/` is the workspace, so an absolute path is outside only if it starts in a folder that was never there. */
function leavesSandbox(path: string, files: Snapshot): boolean {
  if (/^(~|\.\.)(\/|$)/.test(posix.normalize(path))) return true;
  const [, top, ...rest] = posix.normalize(path).split("/");
  return isAbsolute(path) && rest.length > 0 && !Object.keys(files).some((file) => file.startsWith(`${top}/`));
}
