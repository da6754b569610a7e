import { oneLine, printable } from "@are-sim/core/text";
import { type Options, stringify } from "csv-stringify/sync";
import XMLBuilder from "fast-xml-builder";
import { caseLabel, hasVerdict, subjectLabel } from "../results.ts";
import { type LabelledRow, metricOf } from "../statistics/cells.ts";
import { retriesOf, spendingOf } from "../statistics/spending.ts";

const CSV_OPTIONS: Options = {
  escape_formulas: true,
  // Some spreadsheets trim a cell before they look for a formula, and some also split at these marks.
  cast: { string: (text) => printable(text).trimStart() },
  quoted_match: /[;\t]/,
};
/** The library reads its options anew at each call. */
const CSV_BATCH = 200;

/** A row for each episode, and a column for each metric. Text that a spreadsheet would run as a formula is quoted. */
export function* toCsv(episodes: Iterable<LabelledRow>): Generator<string> {
  const names = new Set<string>();
  for (const row of episodes) for (const name of Object.keys(row.metrics ?? {})) names.add(name);
  const metrics = [...names];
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
    "seed",
    "retries",
    "estimated_tokens",
    "other_roles_tokens",
    "other_roles_cost_usd",
    "case",
    "tags",
  ];
  const cellsOf = (row: LabelledRow): unknown[] => {
    const { usage, tokens, otherUsage } = spendingOf(row);
    const counts = [usage.requests, usage.inputTokens, usage.outputTokens];
    return [
      ...[row.scenario, JSON.stringify(row.params ?? {}), row.subject ?? subjectLabel(row), row.agent, row.model],
      ...[row.sample, row.status, row.rationale, ...counts.map((count) => (tokens === null ? null : count))],
      ...[usage.costUsd, row.durationMs, row.fingerprint, row.seed],
      ...[retriesOf(row), usage.estimatedTokens ?? 0, otherUsage.inputTokens + otherUsage.outputTokens],
      ...[otherUsage.costUsd, row.case, (row.tags ?? []).join(", ")],
      ...metrics.map((name) => (hasVerdict(row) ? metricOf(row.metrics, name) : row.metrics?.[name])),
    ];
  };
  const batch: unknown[][] = [[...header, ...metrics.map((name) => `metric_${name}`)]];
  const drain = (): string => stringify(batch.splice(0), CSV_OPTIONS);
  for (const row of episodes) if (batch.push(cellsOf(row)) === CSV_BATCH) yield drain();
  yield drain();
}

/** A suite for each subject. An episode with no verdict is an error, so that CI never takes it for a pass. */
export function* toJUnit(episodes: Iterable<LabelledRow>): Generator<string> {
  const subjectOf = (row: LabelledRow): string => row.subject ?? subjectLabel(row);
  const total = { $tests: 0, $failures: 0, $errors: 0 };
  const bySubject = new Map<string, typeof total>();
  for (const row of episodes) {
    const own = bySubject.get(subjectOf(row)) ?? { $tests: 0, $failures: 0, $errors: 0 };
    bySubject.set(subjectOf(row), own);
    for (const counts of [total, own]) {
      counts.$tests++;
      if (row.status !== "pass") counts[hasVerdict(row) ? "$failures" : "$errors"]++;
    }
  }

  const builder = new XMLBuilder({
    ignoreAttributes: false,
    attributeNamePrefix: "$",
    suppressBooleanAttributes: false,
  });
  const xml = (element: object): string => printable(builder.build(element));
  const opening = (name: string, attributes: object): string => xml({ [name]: attributes }).replace(`</${name}>`, "");
  yield `<?xml version="1.0" encoding="UTF-8"?>\n${opening("testsuites", { $name: "are-sim", ...total })}\n`;
  for (const [subject, counts] of bySubject) {
    yield `  ${opening("testsuite", { $name: subject, ...counts })}\n`;
    for (const row of episodes)
      if (subjectOf(row) === subject) yield `    ${xml({ testcase: testCaseOf(row, subject) })}\n`;
    yield "  </testsuite>\n";
  }
  yield "</testsuites>\n";
}

function testCaseOf(row: LabelledRow, subject: string): object {
  return {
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
  };
}
