import type { AgentHandle } from "@are-sim/core";

/** A Claude Code set-up as data. It has no place for a hook, a server, a variable or a link. */
export interface ClaudeProject {
  /** Markdown, by its path in the project, such as `.claude/agents/tester.md`. */
  files: Record<string, string>;
  /** The same for each plugin, by its name. */
  plugins: Record<string, Record<string, string>>;
  /** What is taken from its settings: all that decides which agents and skills the model is shown. */
  listing: {
    deny: string[];
    skillOverrides: Record<string, string>;
    budgetCharacters?: number;
    budgetFraction?: number;
    maxDescriptionCharacters?: number;
  };
}

export interface Probe {
  project: ClaudeProject;
  instructions: string | undefined;
}

const PROBE = Symbol.for("are-sim.claudeProbe");

/**
 * For a `strategy`. Given this handle, Claude Code starts in a copy of the project and stops at its first reply, whose
 * calls are logged under the app `ClaudeCode` and never run. It gets `instructions` in place of the scenario's. Any
 * other agent sees no difference.
 */
export function inClaudeProject(handle: AgentHandle, project: ClaudeProject, instructions?: string): AgentHandle {
  const probe: Probe = { project, instructions };
  return new Proxy(handle, { get: (target, key) => (key === PROBE ? probe : target[key as keyof AgentHandle]) });
}

export function probeOf(handle: AgentHandle): Probe | undefined {
  return (handle as { [PROBE]?: Probe })[PROBE];
}
