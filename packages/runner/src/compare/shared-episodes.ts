import { groupBy, SetupError } from "@are-sim/core";
import { countOf } from "../report/format.ts";
import { caseLabel, type EpisodeRow } from "../results.ts";
import { someOf } from "../statistics/remarks.ts";
import { type ComparedRun, sharedBy } from "./compared-run.ts";

const MAX_NAMED = 10;

const worldOf = ({ fingerprint, seed }: EpisodeRow): string => `${fingerprint} ${seed}`;

/** Tells the episodes whose case and seed every run has from the rest, and says what that leaves out. */
export function sharedEpisodes(
  runs: readonly ComparedRun[],
  warn: (message: string) => void,
): (row: EpisodeRow) => boolean {
  const worlds = sharedBy(runs, worldOf);
  const isShared = (row: EpisodeRow): boolean => worlds.has(worldOf(row));
  const unshared = runs.flatMap(({ episodes }) => episodes.filter((row) => !isShared(row)));
  if (unshared.length === 0) return isShared;

  const names = runs.map(({ path }) => path).join(" and ");
  if (sharedBy(runs, ({ scenario }) => scenario).size === 0)
    throw new SetupError(`${names} have no scenario in common`);
  const [cases, labels] = [sharedBy(runs, ({ fingerprint }) => fingerprint), sharedBy(runs, caseLabel)];
  const compared = new Set(runs[0]?.episodes.filter(isShared).map(({ fingerprint }) => fingerprint));
  const obstacles = new Map(runs.flatMap((run) => [...(run.obstacles ?? [])]));
  const reasonFor = (row: EpisodeRow): string => {
    if (cases.has(row.fingerprint)) return "different seeds, so the worlds may have differed";
    if (!labels.has(caseLabel(row))) return "not in every run";
    const obstacle = obstacles.has(row.scenario) ? `, and ${obstacles.get(row.scenario)}` : "";
    return `different fingerprints, so the code, parameters or inputs differed${obstacle}`;
  };
  const leftOut = unshared.filter(({ fingerprint }) => !compared.has(fingerprint));
  const notes = Array.from(groupBy(leftOut, reasonFor), ([reason, rows]) => {
    const named = [...new Set(rows.map(caseLabel))];
    return `${countOf(named.length, "case")} (${someOf(named, MAX_NAMED)}): ${reason}`;
  });
  if (worlds.size === 0) throw new SetupError(`${names} cannot be paired. That leaves out ${notes.join("; ")}`);
  for (const note of notes) warn(`left out ${note}`);
  if (unshared.length > leftOut.length)
    warn(
      `left out ${countOf(unshared.length - leftOut.length, "episode")} with a seed that not every run has; to use them all, give each run the same --seed, --repeat and --same-world`,
    );
  return isShared;
}
