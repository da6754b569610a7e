import { join } from "node:path";
import { ScratchFolder } from "@are-sim/agents";
import { type App, listTools, SandboxLocalFileSystem, type ToolDefinition } from "@are-sim/core";
import { CLAUDE_EQUIVALENTS } from "@are-sim/grading";
import type { Suite } from "../file/suite.ts";
import { type Entry, fileEntry, filesAmong, readEntries, writeEntries } from "./entries.ts";

/** Where one sample's agent works. */
export interface Workspace {
  readonly apps: App[];
  /** Its place on disk, or `null` in memory. */
  readonly path: string | null;
  entries(): Entry[];
  dispose(): void;
}

/** A temporary folder, for Claude Code's own tools. */
export class DiskWorkspace implements Workspace {
  readonly apps = [];
  readonly scratch = new ScratchFolder();
  readonly path: string;

  constructor(name: string, entries: readonly Entry[]) {
    this.path = join(this.scratch.path, name);
    writeEntries(this.path, entries);
  }

  entries(): Entry[] {
    return readEntries(this.path);
  }

  dispose(): void {
    this.scratch.remove();
  }
}

export const SANDBOX_NAME = "SandboxLocalFileSystem";

/** The sandbox, with only the tools that match the suite's. It has no links. */
export class MemoryWorkspace extends SandboxLocalFileSystem implements Workspace {
  readonly apps = [this];
  readonly path = null;
  readonly #allowed: Set<string>;

  constructor(entries: readonly Entry[], { allowed_tools, disallowed_tools }: Suite) {
    super(SANDBOX_NAME);
    const nearest: Record<string, string> = { Grep: "Glob", Edit: "Write" };
    this.#allowed = new Set(
      allowed_tools.filter((tool) => !disallowed_tools.includes(tool)).map((tool) => nearest[tool] ?? tool),
    );
    for (const { path, bytes } of filesAmong(entries)) this.writeFile({ path, content: bytes });
  }

  override [listTools](): readonly ToolDefinition[] {
    return super[listTools]().filter(({ name }) => this.#allowed.has(CLAUDE_EQUIVALENTS[name] ?? ""));
  }

  entries(): Entry[] {
    return this.filesUnder().map((path) => fileEntry(path, this.bytesOf(path)));
  }

  dispose(): void {}
}

/** What Claude Code would load by itself, for an agent that is not Claude Code. */
export function instructionsIn(entries: readonly Entry[]): string {
  const files = entries.filter(
    ({ path, text }) => text && /^(CLAUDE\.md|\.claude\/(CLAUDE\.md|rules\/.*\.md))$/.test(path),
  );
  const preface = "You work in a folder of files. Give paths relative to it.";
  return [preface, ...files.map(({ path, text }) => `Your standing instructions, from ${path}:\n\n${text}`)].join(
    "\n\n",
  );
}
