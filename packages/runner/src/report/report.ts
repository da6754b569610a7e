import type { JournalEntry } from "../folder/run-folder.ts";
import { caseLabel, subjectLabel } from "../results.ts";
import { formatUsage, ORACLE_NOTICE } from "./format.ts";
import { fenced, inline, table } from "./markdown.ts";
import { summarise } from "./summary.ts";

/** The text of report.md. */
export function renderReport(entries: readonly JournalEntry[]): string {
  const [only] = entries;
  if (only && entries.length === 1) return `${episodeSection(only, "#")}\n`;
  const rows = entries.map(({ row }) => row);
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
    table(summarise(rows)),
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
