export interface Edit {
  start: number;
  end: number;
  text: string;
  /** What the user is told. It is inert, so a note may quote it. */
  report?: string;
}

/** Of two edits that overlap the later is dropped, for the next pass to find again. */
export function applyEdits(source: string, edits: readonly Edit[], reports: Set<string>): string {
  let result = "";
  let done = 0;
  for (const { start, end, text, report } of [...edits].sort((a, b) => a.start - b.start)) {
    if (start < done) continue;
    result += source.slice(done, start) + text;
    done = end;
    if (report) reports.add(report);
  }
  return result + source.slice(done);
}

export function replacing(match: RegExpExecArray, text: string, report: string): Edit {
  return { start: match.index, end: match.index + match[0].length, text, report };
}
