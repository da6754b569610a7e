import { execFileSync } from "node:child_process";

/** Every living process, from `ps`, which macOS has too. */
function processes() {
  return execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,command="], { encoding: "utf8", maxBuffer: 2 ** 26 })
    .split("\n")
    .flatMap((line) => {
      const [, pid, parent, state, command] = line.match(/^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)$/) ?? [];
      return pid && !state.startsWith("Z") ? { pid: Number(pid), parent: Number(parent), command } : [];
    });
}

export function descendantsOf(pid, all = processes()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

export function survivorsAmong(earlier) {
  return processes().filter(({ pid }) => earlier.some((each) => each.pid === pid));
}
