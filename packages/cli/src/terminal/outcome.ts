import { join } from "node:path";
import {
  exitCodeOf,
  formatUsage,
  hasVerdict,
  type JournalEntry,
  ORACLE_NOTICE,
  type RunOutcome,
  summarise,
} from "@are-sim/runner";
import { formatTable, oneLine, paint, print, printable } from "./output.ts";
import { paintStatus } from "./progress.ts";

/** Prints a finished run, and sets the exit code. */
export function showOutcome({ path, results, entries }: RunOutcome, { asJson = false, canResume = true }): void {
  process.exitCode = Math.max(Number(process.exitCode ?? 0), exitCodeOf(results));
  if (asJson) {
    print(JSON.stringify(results, null, 2));
    return;
  }
  const [only] = entries;
  if (only && entries.length === 1) showEpisode(only);
  else print(`\n${formatTable(summarise(results.episodes))}\n`);

  if (results.episodes.every(({ agent }) => agent === "oracle")) print(ORACLE_NOTICE);
  print(`Report: ${oneLine(join(path, "report.md"))}`);
  if (canResume && !results.episodes.every(hasVerdict))
    print(`To run the episodes that have no verdict: are-run --resume ${shellWord(path)}`);
}

function showEpisode({ row, finalMessage }: JournalEntry): void {
  if (finalMessage) print(`\n${printable(finalMessage).trimEnd()}`);
  print(`\n${paintStatus(row.status)} ${oneLine(row.rationale)}`);
  for (const note of row.notes ?? []) print(`  ${oneLine(note)}`);
  if (row.usage.requests > 0) print(paint("dim", formatUsage(row.usage)));
}

function shellWord(text: string): string {
  return oneLine(/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
}
