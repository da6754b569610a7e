import type { Status, TraceRecord } from "@are-sim/core";
import {
  caseLabel,
  countOf,
  type EpisodeRow,
  episodeCount,
  formatCost,
  type RunObserver,
  subjectLabel,
} from "@are-sim/runner";
import { oneLine, paint, printProgress, printWarning, setStatusLine } from "./output.ts";

const MAX_STEP_LINES = 200;
const STATUS_STYLES = { pass: "green", fail: "red", incomplete: "yellow", error: "magenta" } as const;

export function paintStatus(status: Status, stream?: NodeJS.WriteStream, word = status.toUpperCase()): string {
  return paint(["bold", STATUS_STYLES[status]], word, stream);
}

/** Shows each step of a single episode. For many, a line as each ends and, on a terminal, a running tally. */
export function progressObserver(wordFor?: (row: EpisodeRow) => string): RunObserver {
  const tally = { pass: 0, fail: 0, incomplete: 0, error: 0 };
  let isSingle = true;
  let [pending, started, done, stepLines] = [0, 0, 0, 0];
  let costUsd: number | null = 0;

  function showTally(): void {
    if (isSingle) return;
    const projected = costUsd && done < pending ? `, heading for ${formatCost((costUsd * pending) / done)}` : "";
    const verdicts = `${tally.pass} pass, ${tally.fail} fail, ${tally.incomplete + tally.error} no verdict`;
    setStatusLine(
      started > done
        ? `${done}/${pending} done, ${started - done} running: ${verdicts}; cost ${formatCost(costUsd)}${projected}`
        : "",
    );
  }

  return {
    onStart({ plan, likelyCostUsd, ...run }) {
      const { cases, subjects, limits, replay } = plan;
      isSingle = episodeCount(plan) === 1;
      pending = run.pending;
      const what = cases.length === 1 ? cases[0]?.source.id : countOf(cases.length, "scenario");
      const pace = run.isOnWorkers ? "on workers" : `${limits.concurrency} at once`;
      const size = isSingle ? "" : `: ${countOf(pending, "episode")}, ${pace}`;
      printProgress(
        oneLine(`${replay ? "Replaying" : "Running"} ${what} with ${subjects.map(subjectLabel).join(", ")}${size}`),
      );
      if (likelyCostUsd === undefined) return;
      const stop = `The run stops at ${formatCost(limits.maxCostUsd)} (--max-cost)`;
      printProgress(
        likelyCostUsd === null
          ? `Likely cost: unknown. ${stop}, or at ${limits.maxUnpricedTokens} tokens with no known price (--max-unpriced-tokens).`
          : `Likely cost: roughly ${formatCost(likelyCostUsd)}. ${stop}.`,
      );
    },
    onEpisodeStart() {
      started++;
      showTally();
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
      tally[row.status]++;
      costUsd = costUsd === null || row.usage.costUsd === null ? null : costUsd + row.usage.costUsd;
      const summary = oneLine(`${caseLabel(row)}, ${subjectLabel(row)}, sample ${row.sample}: ${row.rationale}`, 300);
      printProgress(`[${++done}/${pending}] ${paintStatus(row.status, process.stderr, wordFor?.(row))} ${summary}`);
      showTally();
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
