import { spawnSync } from "node:child_process";

/** `ps` counts whole seconds, and a silence is noticed a little late. */
const SLACK_SECONDS = 2;
/** Pids of one second that lie further apart than this have begun again from the bottom. */
const WRAP_GAP = 2 ** 14;
/** tsx starts it from a thread of its own, so the main one cannot name it. */
const COMPILER = /(^|\/)esbuild$/;

/** The children that the main thread has started and does not wait for, such as agents and servers. */
export interface Bystanders {
  pids: ReadonlySet<number>;
  /** How many more it started after it last yielded, and so has yet to name. */
  unnamed: number;
}

/**
 * The processes of the program that a call such as `execSync` has been waiting for: the one new child that is no
 * bystander. None is given if there is no `ps`, or if the count is off, as when the call waits for something else.
 */
export function awaitedProgram(silentMs: number, bystanders: Bystanders): number[] {
  const ps = spawnSync("ps", ["-A", "-o", "pid=,ppid=,etime=,comm="], { encoding: "utf8", maxBuffer: 2 ** 26 });
  const all = Array.from((ps.stdout ?? "").matchAll(/(\d+) +(\d+) +(\S+) +(.*)/g), ([, pid, parent, age, name]) => ({
    ...{ pid: Number(pid), parent: Number(parent), name: String(name) },
    seconds: secondsIn(String(age)),
  }));
  const treeOf = (root: number): number[] => [
    root,
    ...all.flatMap(({ pid, parent }) => (parent === root ? treeOf(pid) : [])),
  ];
  const strangers = all
    .filter(({ parent, seconds }) => parent === process.pid && seconds <= silentMs / 1000 + SLACK_SECONDS)
    .filter(({ pid, name }) => pid !== ps.pid && !bystanders.pids.has(pid) && !COMPILER.test(name))
    .sort((a, b) => b.seconds - a.seconds || (Math.abs(a.pid - b.pid) < WRAP_GAP ? a.pid - b.pid : b.pid - a.pid));
  // A blocked thread starts no other, so the unnamed came before it.
  const [program, another] = strangers.slice(bystanders.unnamed);
  return program && !another ? treeOf(program.pid) : [];
}

/** Of `[[DAYS-]HOURS:]MINUTES:SECONDS`. */
function secondsIn(age: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = age.split(/[-:]/).map(Number).reverse();
  return ((days * 24 + hours) * 60 + minutes) * 60 + seconds;
}
