import type { ClaudeProject } from "are-sim";

/** The `expect` of a request that no agent or skill should take. */
export const NONE = "none";

export interface Target {
  /** A command is a skill to the model. */
  kind: "agent" | "skill";
  name: string;
}

/** An agent, a skill or a command that a case may expect. */
export interface Route extends Target {
  /** Another name that the Skill tool takes for it. */
  alias?: string;
  /** Its entry in the listing, unless the model is not shown it. */
  line?: string;
  /** Why no request can reach it. */
  obstacle?: string;
  isBuiltIn?: boolean;
}

/** All that a probe takes from the host. It holds no prompt of an agent or a skill, and no secret. */
export interface Inputs {
  version: 1;
  /** In the order of the listing. */
  routes: Route[];
  /** CLAUDE.md, with its imports and rules. */
  instructions: string;
  project: ClaudeProject;
}

/** What an episode keeps with its result. */
export interface Details {
  /** `null` stands for none, in both. */
  expected: string | null;
  picked: string | null;
  kind?: Target["kind"];
}
