import type { JournalEntry } from "../folder/journal.ts";
import { caseLabel, subjectLabel } from "../results.ts";
import type { Analysis } from "../statistics/analyse.ts";
import { formatUsage, ORACLE_NOTICE } from "./format.ts";
import { fenced, inline, table } from "./markdown.ts";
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
    ...summaryTables(summary).map(table),
    ...comparisons.map(({ sentence }) => inline(sentence)),
    "## Episodes",
    table([["#", "Scenario", "Subject", "Sample", "Status", "Rationale"], ...list]),
    ...entries.filter(({ finalMessage }) => finalMessage !== undefined).map((entry) => episodeSection(entry, "###")),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function episodeSection({ row, finalMessage }: JournalEntry, heading: string): string {
  const isOracle = row.agent === "oracle";
  const files = Object.entries({ ...row.artifacts, ...(row.trace && { trace: row.trace }) });
  const blocks = [
    `${heading} ${inline(`${caseLabel(row)}: ${subjectLabel(row)}, sample ${row.sample}`)}`,
    `**${row.status.toUpperCase()}** ${inline(row.rationale)}`,
    row.notes && fenced(row.notes.join("\n")),
    isOracle ? ORACLE_NOTICE : `${formatUsage(row.usage)}.`,
    files.length > 0 && `Files: ${files.map(([name, path]) => `[${inline(name)}](${path})`).join(", ")}`,
    // The oracle's words are the scenario's own Markdown. A model's could load images or run HTML.
    finalMessage && (isOracle ? `---\n\n${finalMessage.trimEnd()}` : `Final message:\n\n${fenced(finalMessage)}`),
  ];
  return blocks.filter(Boolean).join("\n\n");
}
