import type { Env } from "@are-sim/agents";
import type { SandboxLimits } from "./limits.ts";
import type { Workspace } from "./workspace.ts";

export const WORKSPACE_MOUNT = "/workspace";
export const THROWAWAY_MOUNT = "/tmp";
export const SANDBOX_PATH = "/usr/local/bin:/usr/bin:/bin";

interface Launch {
  argv: [string, ...string[]];
  env: Env;
  /** Ends a sandbox that would outlive the process that `argv` starts. */
  forceRemove?(): Promise<unknown>;
}

/** A way to start a program as process 1 of a fresh sandbox. */
export interface Backend {
  name: string;
  /** What caps memory and processes. The supervisor checks it from inside before it runs anything. */
  caps: "cgroup" | "rlimit";
  /** Without a workspace, a throwaway folder is the writable one. */
  launch(program: readonly string[], limits: SandboxLimits, workspace: Workspace | undefined): Launch;
}
