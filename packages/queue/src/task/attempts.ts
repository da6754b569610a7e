import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { addUsage, emptyUsage, type TraceEvent, type TraceRecord, type Usage } from "@are-sim/core";
import { type EpisodeRow, RunFolder, readTrace, usageIn } from "@are-sim/runner";

/** One try at a task, as its run folder tells it. */
export interface Attempt {
  name: string;
  /** Of the note as it then was. `undefined` if the process died before it began. */
  fingerprint: string | undefined;
  model: string | undefined;
  trace: TraceRecord[];
  /** `undefined` if the process died. */
  row: EpisodeRow | undefined;
  usage: Usage;
}

export const TRACE_NAME = "evidence";
export const TRACE_PATH = `traces/${TRACE_NAME}.jsonl`;

export const attemptName = (number: number): string => `attempt-${number}`;

/** Oldest first. */
export function readAttempts(recordsDir: string): Attempt[] {
  const count = readdirSync(recordsDir).filter((name) => /^attempt-\d+$/.test(name)).length;
  return Array.from({ length: count }, (_, index) => {
    const name = attemptName(index + 1);
    const folder = new RunFolder(join(recordsDir, name));
    const plan = folder.hasPlan ? folder.readPlan() : undefined;
    const tracePath = join(folder.path, TRACE_PATH);
    const trace = existsSync(tracePath) ? readTrace(tracePath) : [];
    const row = plan && folder.readJournal()[0]?.row;
    return {
      ...{ name, trace, row },
      fingerprint: plan?.cases[0]?.fingerprint,
      model: plan?.subjects[0]?.model ?? undefined,
      usage: row?.usage ?? usageIn(trace),
    };
  });
}

export function eventsOf({ trace }: Attempt): TraceEvent[] {
  return trace.filter((record) => record.kind === "event");
}

export function usageOf(attempts: readonly Attempt[]): Usage {
  return attempts.map(({ usage }) => usage).reduce(addUsage, emptyUsage());
}

/** Calls that may have opened an issue. Each is on disk before it runs. */
export function issuesBegunIn(attempts: readonly Attempt[]): { repo: string; title: string }[] {
  return attempts
    .flatMap(({ trace }) => trace)
    .flatMap((record) =>
      record.kind === "intent" && record.tool === "gh_create_issue"
        ? { repo: String(record.args.repo), title: String(record.args.title) }
        : [],
    );
}
