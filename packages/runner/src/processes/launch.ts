import { once } from "node:events";
import { openSync } from "node:fs";
import { devNull } from "node:os";
import { ProcessGroup } from "@are-sim/agents/process-group";
import { ScratchFolder } from "@are-sim/agents/scratch-folder";

export interface LaunchOptions {
  /** The built module that calls `serveParent`, and its arguments. */
  script: string;
  args: readonly string[];
  /** Whether its stdin is the command's own. */
  readsInput?: boolean;
  /** If so, whatever it prints goes to stderr. */
  isStdoutReserved?: boolean;
}

interface Launched {
  group: ProcessGroup;
  /** The descriptor of the file in which it notes whose code runs. */
  marker: number;
  /** Gives its exit code and signal. */
  closed: ReturnType<typeof once>;
}

let early: (Launched & { key: string }) | undefined;

/** Starts the first child ahead of need, so that it loads its code while this process loads its own. */
export function launchEarly(options: LaunchOptions): void {
  early = { ...launch(options), key: keyOf(options) };
  // Whoever takes it over is told of a failure.
  early.closed.catch(() => {});
}

export function launch(options: LaunchOptions): Launched {
  const spare = early;
  if (spare?.key === keyOf(options)) {
    early = undefined;
    return spare;
  }
  const { script, args, readsInput, isStdoutReserved } = options;
  const stdout = isStdoutReserved ? process.stderr.fd : "inherit";
  const marker = openMarker();
  // In a group of its own, a terminal's Ctrl-C cannot fail a program that a verdict rests on.
  const group = new ProcessGroup(
    process.execPath,
    [...process.execArgv, script, ...args],
    { stdio: [readsInput ? "inherit" : "ignore", stdout, "inherit", "pipe", "pipe", marker] },
    [],
  );
  return { group, marker, closed: once(group.child, "close") };
}

function keyOf({ script, args }: LaunchOptions): string {
  return JSON.stringify([script, args]);
}

/** The file has no name, so nothing is left of it however the two processes end. */
function openMarker(): number {
  let scratch: ScratchFolder | undefined;
  try {
    scratch = new ScratchFolder();
    return openSync(scratch.write("marker", ""), "r+");
  } catch {
    return openSync(devNull, "r+");
  } finally {
    scratch?.remove();
  }
}
