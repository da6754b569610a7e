/** Strongest first: of two agents with one name, Claude Code uses the one from the earlier scope. */
export const SCOPES = ["managed", "project", "user", "plugin"] as const;
export type Scope = (typeof SCOPES)[number];

/** Where the fleet lies in the sandbox. */
export const SANDBOX_FOLDER = "agents";

export interface FleetFolder {
  scope: Scope;
  /** Starts the paths of its files: empty in a fleet of one folder, otherwise like `user/`. */
  prefix: string;
  plugin?: string;
  /** Its place in the git repository that holds it, like `.claude/agents/`. */
  repositoryPrefix: string;
}

export interface FleetFile {
  /** Relative to the fleet. */
  path: string;
  /** An index into the fleet's folders. */
  folder: number;
  text: string;
  /** Why it could not be read. Its text is then empty. */
  unreadable?: string;
  isUtf16?: boolean;
}

/** What identifies a finding from run to run. Its line is left out, since edits move it. */
export interface FindingKey {
  rule: string;
  path: string;
  subject?: string;
}

export interface EarlierFinding extends FindingKey {
  message: string;
}

/** All that the audit takes from the host. */
export interface Inputs {
  version: 1;
  /** Strongest first. */
  folders: FleetFolder[];
  files: FleetFile[];
  dismissed: (FindingKey & { reason?: string })[];
  earlier?: EarlierFinding[];
}

export function sandboxPathOf({ path }: { path: string }): string {
  return `${SANDBOX_FOLDER}/${path}`;
}
