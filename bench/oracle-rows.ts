import { mkdtempSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { areRun } from "./are-run.ts";
import { compileJob } from "./compile-job.ts";
import { type Measurement, measure, medianOf, type Row, scratch } from "./measure.ts";

const COUNT_UP = ["--scenario-file", "examples/custom-app/scenario.ts"];
const BUSY = "100 CPU-bound episodes on 2 cores";

function writeCases(size: number): string {
  const path = join(scratch, `cases-${size}.csv`);
  writeFileSync(path, `id,goal\n${Array.from({ length: size }, (_, row) => `case-${row},${row + 1}\n`).join("")}`);
  return path;
}

async function throughRun(job: string, size: number, cases: string): Promise<Measurement> {
  const measured = await measure([process.execPath, job, cases, mkdtempSync(join(scratch, "run-"))]);
  if (measured.reported.passed !== size) throw new Error(`run() passed ${measured.reported.passed} of ${size} cases`);
  return measured;
}

async function millisecondsOf(runs: number, sample: () => Promise<Measurement>): Promise<number> {
  return (await medianOf(runs, sample)).seconds * 1000;
}

function busyOn(cores: string): Promise<number> {
  const args = ["--scenario-file", "bench/jobs/busy.ts", "--repeat", "100"];
  return millisecondsOf(3, () => areRun(args, {}, ["taskset", "--cpu-list", cores, process.execPath]));
}

/** Runs of a user's scenario with no model, timed as whole processes. */
export async function* oracleRows(wanted: (work: string) => boolean): AsyncGenerator<Row> {
  const single = "are-run, one oracle episode";
  if (wanted(single)) yield { work: single, unit: "ms", ours: await millisecondsOf(7, () => areRun(COUNT_UP)) };

  for (const size of [1000, 10_000]) {
    const cases = writeCases(size);
    const byCommand = `${size.toLocaleString("en")} cases, through are-run --cases`;
    const byLibrary = `${size.toLocaleString("en")} cases, through run()`;
    if (wanted(byCommand))
      yield {
        work: byCommand,
        unit: "ms",
        ours: await millisecondsOf(3, () => areRun([...COUNT_UP, "--cases", cases])),
      };
    if (!wanted(byLibrary)) continue;
    const job = compileJob("run-cases");
    yield { work: byLibrary, unit: "ms", ours: await millisecondsOf(3, () => throughRun(job, size, cases)) };
  }

  // Only Linux has taskset.
  if (wanted(BUSY) && process.platform === "linux" && availableParallelism() >= 2)
    yield { work: BUSY, unit: "ms", ours: await busyOn("0,1"), peer: { name: "1 core", figure: await busyOn("0") } };
}
