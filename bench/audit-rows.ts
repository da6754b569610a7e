import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Command, medianOf, type Row, scratch } from "./measure.ts";

const { LINTER_MODULES, SETUPS = "../shared/corpus/setups" } = process.env;
const RUNS = 7;
const ARCHIVE = ".tar.gz";

interface Times {
  seconds: number;
  cpuSeconds: number;
}

/** Each rival that is installed, as a command to run in the set-up's root. */
function rivalsOn(root: string): [name: string, command: Command][] {
  if (!LINTER_MODULES) return [];
  const at = (path: string): string => resolve(LINTER_MODULES, path);
  const claude = at(`@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`);
  const all: [string, Command][] = [
    [
      "claude plugin validate",
      [claude, "plugin", "validate", existsSync(join(root, ".claude-plugin")) ? "." : ".claude"],
    ],
    ["claudelint", [at(".bin/claudelint"), "check-all", "--no-cache"]],
    ["cclint", [at(".bin/cclint"), "--root", "."]],
    ["ecc-agentshield", [at(".bin/agentshield"), "scan", "--path", "."]],
  ];
  return all.filter(([, [program]]) => existsSync(program));
}

/** With no network, no variables and a new home folder. A linter's exit code only says what it found. */
function timesOf(command: Command, cwd: string): Promise<Times> {
  return medianOf(RUNS, async () => {
    const env = { PATH: process.env.PATH, HOME: mkdtempSync(join(scratch, "home-")), TIMEFORMAT: "%3R %3U %3S" };
    const timed = ["bash", "-c", 'time "$@" >"$HOME/output" 2>&1', "bash", ...command];
    const { stderr, status } = spawnSync("unshare", ["-n", ...timed], { cwd, env, encoding: "utf8" });
    const [seconds = Number.NaN, user = 0, system = 0] = stderr.split(" ").map(Number);
    if (Number.isNaN(seconds) || !stderr || (command[0] === process.execPath && status !== 0 && status !== 1))
      throw new Error(`${command.join(" ")} failed with ${status}: ${stderr}`);
    return { seconds, cpuSeconds: user + system };
  });
}

/** `are audit` beside the linters, as whole processes. The target is held against the fastest. */
export async function* auditRows(wanted: (work: string) => boolean): AsyncGenerator<Row> {
  for (const archive of existsSync(SETUPS) ? readdirSync(SETUPS).filter((file) => file.endsWith(ARCHIVE)) : []) {
    const name = archive.slice(0, -ARCHIVE.length);
    const work = `are audit on ${name}`;
    if (!wanted(work)) continue;
    const folder = mkdtempSync(join(scratch, "setup-"));
    execFileSync("tar", ["-xzf", resolve(SETUPS, archive), "-C", folder]);
    const root = join(folder, name);
    const ours = await timesOf([process.execPath, resolve("bin/are.js"), "audit", "."], root);
    const rivals: (Times & { name: string })[] = [];
    for (const [rival, command] of rivalsOn(root)) rivals.push({ name: rival, ...(await timesOf(command, root)) });
    for (const [kind, label] of [
      ["seconds", work],
      ["cpuSeconds", `${work}, CPU time`],
    ] as const) {
      const row = { work: label, unit: "ms", ours: ours[kind] * 1000 } as const;
      if (rivals.length === 0) yield row;
      for (const [at, rival] of rivals.toSorted((a, b) => a[kind] - b[kind]).entries())
        yield {
          ...row,
          peer: { name: rival.name, figure: rival[kind] * 1000 },
          target: at === 0 ? { ratio: 2 } : undefined,
        };
    }
  }
}
