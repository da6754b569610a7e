import { mkdtempSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { timeBuilt } from "./are-run.ts";
import { type Measurement, type Row, scratch } from "./measure.ts";

const WORK = "100,000 episodes with every export";
const SCENARIO = ["--scenario-file", "examples/custom-app/scenario.ts"];
/** On Linux a child's peak memory starts from its parent's size, so the parent must be small. */
const THROUGH_SHELL = ["sh", "-c", '"$@" >/dev/null; exit $?', "sh", process.execPath] as const;

/** A whole run, and a resume of it from half way, with its last line torn. */
async function runAndResume(episodes: number): Promise<Record<"run" | "resume", Measurement>> {
  const folder = mkdtempSync(join(scratch, "scale-"));
  const [out, journal] = [join(folder, "out"), join(folder, "out", "episodes.jsonl")];
  const exports = ["--json", "--csv", join(folder, "rows.csv"), "--junit", join(folder, "rows.xml")];
  const areRun = (...args: string[]): Promise<Measurement> =>
    timeBuilt(["are-run", ...args, ...exports], {}, THROUGH_SHELL);
  const run = await areRun(...SCENARIO, "--repeat", String(episodes), "--output-dir", out);
  truncateSync(journal, statSync(journal).size >> 1);
  const resume = await areRun("--resume", out);
  rmSync(folder, { recursive: true });
  return { run, resume };
}

/** Oracle episodes through the command, each with its trace on disk. */
export async function* scaleRows(wanted: (work: string) => boolean): AsyncGenerator<Row> {
  if (!wanted(WORK)) return;
  const [small, big] = [await runAndResume(10_000), await runAndResume(100_000)];
  for (const step of ["run", "resume"] as const) {
    const figures = [
      ["memory", "MB", ({ reported }: Measurement) => Number(reported.rss_mb), 1.5],
      ["time", "ms", ({ seconds }: Measurement) => seconds * 1000, 11],
    ] as const;
    for (const [what, unit, figureOf, growth] of figures) {
      yield {
        work: `${WORK}${step === "run" ? "" : ", resumed from half way"}: ${what}`,
        unit,
        ours: figureOf(big[step]),
        peer: { name: "10,000 episodes", figure: figureOf(small[step]) },
        target: { atMost: figureOf(small[step]) * growth },
      };
    }
  }
}
