import { spawnSync } from "node:child_process";

/** `ps` counts whole seconds, and a silence is noticed a little late. */
const SLACK_SECONDS = 2;

/**
 * The processes of the program that a call such as `execSync` has been waiting for. That is the youngest child, since
 * a blocked thread starts no other. Those of agents lead groups of their own. With no `ps`, none is found.
 */
export function awaitedProgram(silentMs: number): number[] {
  const ps = spawnSync("ps", ["-A", "-o", "pid=,ppid=,pgid=,etime="], { encoding: "utf8", maxBuffer: 2 ** 26 });
  const all = Array.from((ps.stdout ?? "").matchAll(/(\d+) +(\d+) +(\d+) +(\S+)/g), ([, pid, parent, group, age]) => ({
    ...{ pid: Number(pid), parent: Number(parent), group: Number(group) },
    seconds: secondsIn(String(age)),
  }));
  const treeOf = (root: number): number[] => [
    root,
    ...all.flatMap(({ pid, parent }) => (parent === root ? treeOf(pid) : [])),
  ];
  const [youngest] = all
    .filter(({ pid, parent, group }) => parent === process.pid && pid !== ps.pid && pid !== group)
    .sort((a, b) => a.seconds - b.seconds || b.pid - a.pid);
  return youngest && youngest.seconds <= silentMs / 1000 + SLACK_SECONDS ? treeOf(youngest.pid) : [];
}

/** Of `[[DAYS-]HOURS:]MINUTES:SECONDS`. */
function secondsIn(age: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = age.split(/[-:]/).map(Number).reverse();
  return ((days * 24 + hours) * 60 + minutes) * 60 + seconds;
}
