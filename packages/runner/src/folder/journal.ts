import { type EpisodeSpec, episodesOf, FORMAT_VERSION, type RunPlan } from "../plan.ts";
import { type EpisodeRow, unstartedRow } from "../results.ts";

/** A line of the journal, to which each episode is added as it ends. */
export interface JournalEntry {
  version: number;
  number: number;
  row: EpisodeRow;
  /** Kept for the report of a small run. */
  finalMessage?: string;
  /** The scenario's code wrote that message, so it is shown as Markdown. Any other is shown as text. */
  isAuthored?: boolean;
  /** A file could not be written, so the trace may hold less than the row has counted. */
  isTraceCut?: boolean;
  /** A resume goes on from the replies in its trace. */
  keepsReplies?: boolean;
}

/** One entry for each episode of the plan: its latest, or one that says why it has none. */
export function completeEntries(plan: RunPlan, journal: Iterable<JournalEntry>, reason: string): JournalEntry[] {
  const latest = new Map(Array.from(journal, (entry) => [entry.number, entry]));
  return Array.from(episodesOf(plan), (spec) => latest.get(spec.number) ?? unstartedEntry(spec, reason));
}

export function unstartedEntry(spec: EpisodeSpec, reason: string): JournalEntry {
  return { version: FORMAT_VERSION, number: spec.number, row: unstartedRow(spec, reason) };
}
