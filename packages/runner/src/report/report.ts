import { markdown, printable } from "@are-sim/core/text";
import type { JournalEntry } from "../folder/journal.ts";
import { caseLabel, subjectLabel } from "../results.ts";
import type { Analysis } from "../statistics/analyse.ts";
import { retriesOf, spendingOf } from "../statistics/spending.ts";
import { formatSpending, ORACLE_NOTICE } from "./format.ts";
import { type Overview, overviewBlocks } from "./overview.ts";
import { summaryTables } from "./tables.ts";

/** A bigger run lists only episodes that did not pass, and no more than this. */
const MAX_LISTED = 200;

/** The text of report.md. */
export function renderReport(all: Iterable<JournalEntry>, analysis: Analysis & { overviews?: Overview[] }): string {
  const { summary, comparisons, overviews = [] } = analysis;
  const cells = summary.filter(({ scenario }) => scenario !== null);
  const total = cells.reduce((sum, { judged, noVerdict }) => sum + judged + noVerdict, 0);
  const unpassed = cells.reduce((sum, { passes }) => sum - passes, total);
  const isWhole = total <= MAX_LISTED;
  const entries = isWhole ? [...all] : firstUnpassed(all, Math.min(unpassed, MAX_LISTED));
  const [only] = entries;
  if (only && total === 1) return `${episodeSection(only, "#")}\n`;
  const hasRetries = entries.some(({ row }) => retriesOf(row) > 0);
  const header = ["#", "Scenario", "Subject", "Sample", ...(hasRetries ? ["Retries"] : []), "Status", "Rationale"];
  const list = entries.map(({ number, row }) => [
    String(number),
    caseLabel(row),
    subjectLabel(row),
    String(row.sample),
    ...(hasRetries ? [String(retriesOf(row))] : []),
    row.status,
    row.rationale,
  ]);
  const blocks = [
    "# Run report",
    ...summaryTables(analysis).map(markdown.table),
    ...comparisons.map(({ sentence }) => markdown.inline(sentence)),
    ...overviews.flatMap(overviewBlocks),
    "## Episodes",
    ...(isWhole
      ? []
      : [
          `${unpassed} of ${total} did not pass. results.json has them all${unpassed > MAX_LISTED ? `, and these are the first ${MAX_LISTED}` : ""}.`,
        ]),
    ...(list.length > 0 ? [markdown.table([header, ...list])] : []),
    ...entries.filter(({ finalMessage }) => finalMessage !== undefined).map((entry) => episodeSection(entry, "###")),
  ];
  return `${blocks.join("\n\n")}\n`;
}

export function firstUnpassed(entries: Iterable<JournalEntry>, count: number): JournalEntry[] {
  const found: JournalEntry[] = [];
  for (const entry of entries) {
    if (found.length === count) break;
    if (entry.row.status !== "pass") found.push(entry);
  }
  return found;
}

function episodeSection({ row, finalMessage, isAuthored }: JournalEntry, heading: string): string {
  const isOracle = row.agent === "oracle";
  const files = Object.entries({ ...row.artifacts, ...(row.trace && { trace: row.trace }) });
  const blocks = [
    `${heading} ${markdown.inline(`${caseLabel(row)}: ${subjectLabel(row)}, sample ${row.sample}`)}`,
    `**${row.status.toUpperCase()}** ${markdown.inline(row.rationale)}`,
    row.notes && markdown.fenced(row.notes.join("\n")),
    isOracle ? ORACLE_NOTICE : `${formatSpending(spendingOf(row))}.`,
    retriesOf(row) > 0 && `Retries: ${retriesOf(row)}.`,
    files.length > 0 && `Files: ${files.map(([name, path]) => markdown.link(name, path)).join(", ")}`,
    finalMessage &&
      (isAuthored
        ? `---\n\n${printable(finalMessage).trimEnd()}`
        : `Final message:\n\n${markdown.fenced(finalMessage)}`),
  ];
  return blocks.filter(Boolean).join("\n\n");
}
