import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";

/** Its stdin closes when this process dies, even by SIGKILL, which no handler of ours would see. */
const REAPER = 'read _; kill -TERM "-$1"; sleep 1; kill -KILL "-$1"; shift; rm -rf "$@"';

/** A child process and all that it starts. They end when it does, and when this process dies. */
export class ProcessGroup {
  readonly child: ChildProcess;

  /** `leftovers` are the paths to remove if this process dies first. */
  constructor(program: string, args: readonly string[], options: SpawnOptions, leftovers: readonly string[]) {
    const child = spawn(program, args, { ...options, detached: true });
    const reaper = child.pid
      ? spawn("/bin/sh", ["-c", REAPER, "are-sim-reaper", String(child.pid), ...leftovers], {
          detached: true,
          stdio: ["pipe", "ignore", "ignore"],
        })
      : undefined;
    this.child = child;
    child.once("exit", () => this.signal("SIGKILL")).once("close", () => reaper?.kill("SIGKILL"));
  }

  signal(name: NodeJS.Signals): void {
    try {
      if (this.child.pid) process.kill(-this.child.pid, name);
    } catch {
      // The group is already gone.
    }
  }
}
