import { markdown, printable } from "@are-sim/core/text";
import type { JournalEntry } from "../folder/journal.ts";
import { caseLabel, subjectLabel } from "../results.ts";
import type { Analysis } from "../statistics/analyse.ts";
import { formatUsage, ORACLE_NOTICE } from "./format.ts";
import { summaryTables } from "./tables.ts";

/** The text of report.md. */
export function renderReport(entries: readonly JournalEntry[], { summary, comparisons }: Analysis): string {
  const [only] = entries;
  if (only && entries.length === 1) return `${episodeSection(only, "#")}\n`;
  const list = entries.map(({ number, row }) => [
    String(number),
    caseLabel(row),
    subjectLabel(row),
    String(row.sample),
    row.status,
    row.rationale,
  ]);
  const blocks = [
    "# Run report",
    ...summaryTables(summary).map(markdown.table),
    ...comparisons.map(({ sentence }) => markdown.inline(sentence)),
    "## Episodes",
    markdown.table([["#", "Scenario", "Subject", "Sample", "Status", "Rationale"], ...list]),
    ...entries.filter(({ finalMessage }) => finalMessage !== undefined).map((entry) => episodeSection(entry, "###")),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function episodeSection({ row, finalMessage, isAuthored }: JournalEntry, heading: string): string {
  const isOracle = row.agent === "oracle";
  const files = Object.entries({ ...row.artifacts, ...(row.trace && { trace: row.trace }) });
  const blocks = [
    `${heading} ${markdown.inline(`${caseLabel(row)}: ${subjectLabel(row)}, sample ${row.sample}`)}`,
    `**${row.status.toUpperCase()}** ${markdown.inline(row.rationale)}`,
    row.notes && markdown.fenced(row.notes.join("\n")),
    isOracle ? ORACLE_NOTICE : `${formatUsage(row.usage)}.`,
    files.length > 0 && `Files: ${files.map(([name, path]) => markdown.link(name, path)).join(", ")}`,
    finalMessage &&
      (isAuthored
        ? `---\n\n${printable(finalMessage).trimEnd()}`
        : `Final message:\n\n${markdown.fenced(finalMessage)}`),
  ];
  return blocks.filter(Boolean).join("\n\n");
}
