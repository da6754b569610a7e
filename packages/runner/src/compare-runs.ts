import { groupBy, SetupError } from "@are-sim/core";
import { RunFolder } from "./folder/run-folder.ts";
import { FORMAT_VERSION, type RunPlan } from "./plan.ts";
import { subjectLabel } from "./results.ts";
import { analyse } from "./statistics/analyse.ts";
import type { LabelledRow } from "./statistics/cells.ts";
import type { Results } from "./store-results.ts";

interface ComparedRun {
  path: string;
  episodes: readonly LabelledRow[];
  plan: RunPlan | undefined;
}

interface CompareOptions {
  k?: number;
  warn(message: string): void;
}

/** Puts the episodes of stored runs side by side. Only those with the same fingerprint are ever paired. */
export function compareRuns(paths: readonly string[], options: CompareOptions): Results {
  const runs = paths.map((path) => {
    const folder = new RunFolder(path);
    return { path, episodes: folder.readEpisodes(), plan: folder.hasPlan ? folder.readPlan() : undefined };
  });
  return compareStored(runs, options);
}

/** The result's episodes are those of the runs, in order. */
export function compareStored(
  runs: readonly ComparedRun[],
  { k, warn }: CompareOptions,
): Omit<Results, "episodes"> & { episodes: LabelledRow[] } {
  for (const [index, run] of runs.entries()) for (const other of runs.slice(index + 1)) requireSameTasks(run, other);

  warnOfSettings(
    runs.flatMap(({ plan }) => plan ?? []),
    warn,
  );

  // One subject in two runs is a before and an after, not more samples of one thing.
  const runsBySubject = groupBy(
    runs.flatMap(({ episodes }) => [...new Set(episodes.map(subjectLabel))]),
    (subject) => subject,
  );
  const episodes = runs.flatMap(({ path, episodes: rows }) =>
    rows.map((row) => ({
      ...row,
      subject: subjectLabel(row) + (runsBySubject.get(subjectLabel(row))?.length === 1 ? "" : ` (${path})`),
    })),
  );
  return {
    version: FORMAT_VERSION,
    episodes,
    ...analyse(episodes, { k, cases: runs.flatMap(({ plan }) => plan?.cases ?? []) }),
  };
}

function requireSameTasks(first: ComparedRun, second: ComparedRun): void {
  const theirs = groupBy(second.episodes, ({ scenario }) => scenario);
  const shared = [...groupBy(first.episodes, ({ scenario }) => scenario)].filter(([scenario]) => theirs.has(scenario));
  if (shared.length === 0) throw new SetupError(`${first.path} and ${second.path} have no scenario in common`);
  for (const [scenario, rows] of shared) {
    const refuse = (reason: string): never => {
      throw new SetupError(`${first.path} and ${second.path} cannot be paired: ${scenario} has ${reason}`);
    };
    const fingerprints = new Set(theirs.get(scenario)?.map(({ fingerprint }) => fingerprint));
    if (!rows.some(({ fingerprint }) => fingerprints.has(fingerprint)))
      refuse("different fingerprints in them, so its code, parameters or inputs differed");
    if (rows[0]?.seed !== theirs.get(scenario)?.[0]?.seed)
      refuse("different seeds in them, so its world may have differed");
  }
}

/** These may be just what is being compared, so they are named and not refused. */
function warnOfSettings(plans: readonly RunPlan[], warn: (message: string) => void): void {
  const settings = {
    "--max-steps": plans.map(({ limits }) => limits.maxSteps),
    "--judge-model": plans.map(({ models }) => models?.judge?.model ?? "none"),
    "--simulated-generation-time-mode": plans.map(({ generationTime }) => generationTime),
  };
  for (const [flag, values] of Object.entries(settings)) {
    if (new Set<unknown>(values).size > 1) warn(`the runs differ in ${flag} too: ${values.join(", ")}`);
  }
}
