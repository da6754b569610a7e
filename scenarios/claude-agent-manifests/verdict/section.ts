/** One concern's share of the verdict. */
export interface Section {
  fails?: boolean;
  /** Parts of the rationale. */
  clauses?: string[];
  metrics?: Record<string, number>;
  details?: Record<string, unknown>;
  notes?: string[];
}

/** How many items the rationale lists, and how many notes of one kind there are. `details` holds them all. */
export const MAX_LISTED = 20;

export function cappedNotes(notes: readonly string[], kind: string): string[] {
  const hidden = notes.length - MAX_LISTED;
  return hidden > 0 ? [...notes.slice(0, MAX_LISTED), `and ${hidden} more ${kind}`] : [...notes];
}
