import { stringify } from "csv-stringify/sync";
import XMLBuilder from "fast-xml-builder";
import { caseLabel, hasVerdict, subjectLabel } from "../results.ts";
import { groupBy, type LabelledRow } from "../statistics/cells.ts";

/** What XML 1.0 cannot hold, even escaped. */
const NOT_XML = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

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
  return stringify([[...header, ...metrics.map((name) => `metric_${name}`)], ...lines], { escape_formulas: true });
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
            $message: row.rationale,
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
  return xml.replace(NOT_XML, "\ufffd");
}
