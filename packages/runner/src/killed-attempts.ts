import { addUsage, emptyUsage, SetupError, type TraceRecord, type Usage } from "@are-sim/core";
import { tracePathOf } from "./folder/names.ts";
import type { OpenJournal } from "./folder/open-journal.ts";
import type { RunFolder } from "./folder/run-folder.ts";
import { episodesOf, FORMAT_VERSION, type RunPlan } from "./plan.ts";
import { type EpisodeRow, retriesAfter, totalUsageOf, unstartedRow } from "./results.ts";

export function usageIn(trace: readonly TraceRecord[]): Usage {
  return trace
    .flatMap((record) => (record.kind === "usage" ? record.usage : record.kind === "model" ? record.reply.usage : []))
    .reduce(addUsage, emptyUsage());
}

/** Gives a row to each attempt that had spent something when its process was killed, so that this still counts. */
export function enterKilledAttempts(plan: RunPlan, folder: RunFolder, journal: OpenJournal): void {
  for (const spec of episodesOf(plan)) {
    if (journal.hasVerdict(spec.number)) continue;
    const { row: last, isTraceCut } = journal.latest(spec.number) ?? {};
    if (isTraceCut) continue;
    let trace: TraceRecord[];
    try {
      trace = folder.readTraceOf(spec);
    } catch (error) {
      // A trace that a power cut has spoilt must not keep its episode from starting over.
      if (error instanceof SetupError) continue;
      throw error;
    }
    const usage = usageIn(trace);
    const hasRow = last && (trace.at(-1)?.kind === "verdict" || tokensOf(last.usage) === tokensOf(usage));
    if (hasRow || !tokensOf(usage)) continue;
    const row: EpisodeRow = {
      ...unstartedRow(spec, ""),
      ...{ rationale: "the run was killed", usage, earlierUsage: last && totalUsageOf(last), trace: tracePathOf(spec) },
      retries: retriesAfter(last),
      hasFaltered: last?.hasFaltered,
    };
    journal.add({ version: FORMAT_VERSION, number: spec.number, row });
  }
}

function tokensOf({ inputTokens, outputTokens }: Usage): number {
  return inputTokens + outputTokens;
}
