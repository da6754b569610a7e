import type { Status, TraceRecord } from "@are-sim/core";
import { caseLabel, countOf, episodeCount, type RunObserver, subjectLabel } from "@are-sim/runner";
import { oneLine, paint, printProgress, printWarning } from "./output.ts";

const MAX_STEP_LINES = 200;
const STATUS_STYLES = { pass: "green", fail: "red", incomplete: "yellow", error: "magenta" } as const;

export function paintStatus(status: Status, stream?: NodeJS.WriteStream): string {
  return paint(["bold", STATUS_STYLES[status]], status.toUpperCase(), stream);
}

/** Shows each step of a single episode, or else a line for each episode as it ends. */
export function progressObserver(): RunObserver {
  let isSingle = true;
  let pending = 0;
  let done = 0;
  let stepLines = 0;
  return {
    onStart(run) {
      const { cases, subjects } = run.plan;
      isSingle = episodeCount(run.plan) === 1;
      pending = run.pending;
      const what = cases.length === 1 ? cases[0]?.source.id : countOf(cases.length, "scenario");
      printProgress(
        oneLine(
          `Running ${what} with ${subjects.map(subjectLabel).join(", ")}${isSingle ? "" : `: ${countOf(pending, "episode")}`}`,
        ),
      );
    },
    onRecord(record) {
      const line = isSingle && stepLines <= MAX_STEP_LINES && describeStep(record);
      if (line)
        printProgress(
          paint("dim", ++stepLines > MAX_STEP_LINES ? "  (the rest is in the trace)" : line, process.stderr),
        );
    },
    onEpisode({ row }) {
      if (isSingle) return;
      const summary = oneLine(`${caseLabel(row)}, ${subjectLabel(row)}, sample ${row.sample}: ${row.rationale}`, 300);
      printProgress(`[${++done}/${pending}] ${paintStatus(row.status, process.stderr)} ${summary}`);
    },
    onWarning: printWarning,
  };
}

function describeStep(record: TraceRecord): string | undefined {
  if (record.kind !== "event" && record.kind !== "model") return undefined;
  const actor = record.actor === undefined || record.actor === "main" ? "" : `${record.actor}: `;
  const start = `${Number(record.time.toFixed(1))} s`.padStart(8);
  if (record.kind === "model") {
    const { usage, stop } = record.reply;
    const ending = stop === "length" ? ", cut off by the output limit" : "";
    return oneLine(`${start}  model  ${actor}${usage.inputTokens} tokens in, ${usage.outputTokens} out${ending}`);
  }
  const outcome = record.error === undefined ? JSON.stringify(record.args) : `failed: ${record.error}`;
  return oneLine(
    `${start}  ${record.type.toLowerCase().padEnd(5)}  ${actor}${record.app}__${record.tool} ${outcome.slice(0, 2000)}`,
    120,
  );
}
