import type { Status } from "@are-sim/core";
import type { JournalEntry } from "../folder/journal.ts";
import type { StoredRun } from "../folder/stored-run.ts";
import type { EpisodeRow } from "../results.ts";

/** An episode that a replay ended in another way than its recording. */
export interface ChangedVerdict {
  /** Its place in the recording. */
  number: number;
  was: Status;
  row: EpisodeRow;
}

/** `only` is the recording's number of the one episode that was replayed. */
export function changedVerdicts(
  recorded: StoredRun,
  replayed: Iterable<JournalEntry>,
  only?: number,
): ChangedVerdict[] {
  const statuses = recorded.readEpisodes().map(({ status }) => status);
  const changes: ChangedVerdict[] = [];
  for (const { number: own, row } of replayed) {
    const number = only ?? own;
    const was = statuses[number - 1];
    if (was !== undefined && was !== row.status) changes.push({ number, was, row });
  }
  return changes;
}
