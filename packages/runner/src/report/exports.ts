import { oneLine, printable } from "@are-sim/core/text";
import { type Options, stringify } from "csv-stringify/sync";
import XMLBuilder from "fast-xml-builder";
import { caseLabel, hasVerdict, subjectLabel } from "../results.ts";
import { groupBy, type LabelledRow } from "../statistics/cells.ts";

const CSV_OPTIONS: Options = {
  escape_formulas: true,
  // Some spreadsheets trim a cell before they look for a formula, and some also split at these marks.
  cast: { string: (text) => printable(text).trimStart() },
  quoted_match: /[;\t]/,
};

/** A row for each episode, and a column for each metric. Text that a spreadsheet would run as a formula is quoted. */
export function toCsv(episodes: readonly LabelledRow[]): string {
  const metrics = [...new Set(episodes.flatMap((row) => Object.keys(row.metrics ?? {})))];
  const header = [
    "scenario",
    "params",
    "subject",
    "agent",
    "model",
    "sample",
    "status",
    "rationale",
    "requests",
    "input_tokens",
    "output_tokens",
    "cost_usd",
    "duration_ms",
    "fingerprint",
  ];
  const lines = episodes.map((row) => [
    ...[
      row.scenario,
      JSON.stringify(row.params ?? {}),
      row.subject ?? subjectLabel(row),
      row.agent,
      row.model,
      row.sample,
      row.status,
      row.rationale,
    ],
    ...[
      row.usage?.requests,
      row.usage?.inputTokens,
      row.usage?.outputTokens,
      row.usage?.costUsd,
      row.durationMs,
      row.fingerprint,
    ],
    ...metrics.map((name) => row.metrics?.[name]),
  ]);
  return stringify([[...header, ...metrics.map((name) => `metric_${name}`)], ...lines], CSV_OPTIONS);
}

/** A suite for each subject. An episode with no verdict is an error, so that CI never takes it for a pass. */
export function toJUnit(episodes: readonly LabelledRow[]): string {
  const countsOf = (rows: readonly LabelledRow[]): object => ({
    $tests: rows.length,
    $failures: rows.filter(({ status }) => status === "fail").length,
    $errors: rows.filter((row) => !hasVerdict(row)).length,
  });
  const testsuite = Array.from(
    groupBy(episodes, (row) => row.subject ?? subjectLabel(row)),
    ([subject, rows]) => ({
      $name: subject,
      ...countsOf(rows),
      testcase: rows.map((row) => ({
        $classname: subject,
        $name: `${caseLabel(row)}, sample ${row.sample}`,
        $time: (row.durationMs ?? 0) / 1000,
        ...(row.status !== "pass" && {
          [hasVerdict(row) ? "failure" : "error"]: {
            $type: row.status,
            $message: oneLine(row.rationale),
            "#text": row.rationale,
          },
        }),
      })),
    }),
  );
  const builder = new XMLBuilder({
    ignoreAttributes: false,
    attributeNamePrefix: "$",
    suppressBooleanAttributes: false,
    format: true,
  });
  const xml = builder.build({
    "?xml": { $version: "1.0", $encoding: "UTF-8" },
    testsuites: { $name: "are-sim", ...countsOf(episodes), testsuite },
  });
  return printable(xml);
}
