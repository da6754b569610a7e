import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "@are-sim/core";
import type { RunContext, RunSettings } from "@are-sim/runner";
import type { Claim } from "./folder/claim.ts";
import { type Inbox, type Note, readNote } from "./folder/inbox.ts";
import { HEARTBEAT_MS } from "./folder/owner.ts";
import { finishPublishing, isHalfPublished, publish, recordsOf } from "./folder/publish.ts";
import type { Places } from "./places.ts";
import { type Account, accountOf, type Conclusion } from "./results/account.ts";
import { doneNoteOf, TASK_FILE, TRANSCRIPT_FILE } from "./results/done-note.ts";
import { transcriptOf } from "./results/transcript.ts";
import type { Services } from "./services.ts";
import { type Attempt, attemptName, readAttempts, usageOf } from "./task/attempts.ts";
import { endingOf } from "./task/ending.ts";
import type { Task } from "./task/note.ts";
import { runAttempt } from "./task/run-attempt.ts";
import { readSkills } from "./task/skills.ts";

export interface Workplace {
  places: Places;
  inbox: Inbox;
  services: Services;
  /** One subject, with the model for notes that name none. The limits are each task's. */
  settings: RunSettings;
  context: RunContext;
  onStart(name: string, task: Task, model: string): void;
}

export type Progress =
  | { kind: "finished"; path: string; account: Account; reason: string }
  /** The note stays, and no other would fare better now. */
  | { kind: "unavailable"; reason: string }
  | { kind: "left" };

/** A task that has taken this many processes down with it is given up. */
const MAX_CRASHES = 3;

export function modelOf({ model }: Task, { subjects }: RunSettings): string {
  return model ?? (subjects[0]?.model as string);
}

/**
 * Takes a claimed note as far as it can go now, and ends the claim. Each decision is made from what is on disk, so
 * any process can go on where another died. The note stays in the queue until its result is certain.
 */
export async function workOn(name: string, claim: Claim, workplace: Workplace): Promise<Progress> {
  const { places, inbox, context } = workplace;
  if (isHalfPublished(claim)) {
    finishPublishing(claim, places);
    return { kind: "left" };
  }
  const records = recordsOf(claim);
  const [waiting, filed] = [join(places.queue, name), join(records, TASK_FILE)];
  const source = existsSync(filed) ? filed : waiting;
  const leave = (progress: Progress = { kind: "left" }): Progress => {
    if (claim.beat() && existsSync(records)) claim.giveUp();
    else claim.remove();
    return progress;
  };

  let refusal: Conclusion | undefined;
  for (let hasRun = false; ; hasRun = true) {
    if (!claim.beat()) return leave();
    const note = readNote(source);
    const isUnready = source === waiting && (inbox.isBeingWritten(name) || note?.task?.prompt === "");
    // An editor may save by removing the file for a moment.
    if (isUnready || (!note && (hasRun || !existsSync(records)))) return leave();
    if (!existsSync(records)) mkdirSync(records);
    const attempts = readAttempts(records);
    const conclusion = refusal ?? conclude(note, attempts, workplace.settings);
    if (conclusion) {
      if (note) renameSync(source, filed);
      return finish(name, claim, { conclusion, attempts, task: note?.task }, workplace);
    }
    const last = attempts.at(-1)?.row;
    if (hasRun && last && endingOf(last) === "unavailable")
      return leave({ kind: "unavailable", reason: last.rationale });
    if (hasRun || context.signal.aborted) return leave();
    refusal = await attempt(name, claim, { source, note: note as Note & { task: Task }, attempts }, workplace);
  }
}

/** `undefined` if the task should be tried. */
function conclude(note: Note | undefined, all: readonly Attempt[], { limits }: RunSettings): Conclusion | undefined {
  if (!note) return { ending: "cancelled", reason: "the note was removed or renamed before it was done" };
  if (note.problem) return { ending: "bad_note", reason: `the note cannot be run: ${note.problem}` };
  const attempts = all.filter(({ fingerprint }) => fingerprint === note.fingerprint);
  const attempt = attempts.at(-1);
  const ending = attempt?.row && endingOf(attempt.row);
  if (ending && ending !== "interrupted" && ending !== "unavailable")
    return { ending, reason: attempt.row?.rationale ?? "", attempt };
  if (attempts.filter(({ row }) => !row).length >= MAX_CRASHES)
    return { ending: "crashed", reason: `the process was killed in ${MAX_CRASHES} attempts at this task` };
  if ((usageOf(attempts).costUsd ?? 0) >= limits.maxCostUsd)
    return {
      ending: "max_budget",
      reason: `attempts that were cut short spent the budget of USD ${limits.maxCostUsd}`,
    };
  return undefined;
}

/** Stops if the note changes or the claim is lost. It concludes only if the task could not even start. */
async function attempt(
  name: string,
  claim: Claim,
  {
    source,
    note: { task, fingerprint },
    attempts,
  }: { source: string; note: Note & { task: Task }; attempts: Attempt[] },
  { places, services, settings, context, onStart }: Workplace,
): Promise<Conclusion | undefined> {
  const model = modelOf(task, settings);
  const spent = usageOf(attempts.filter((each) => each.fingerprint === fingerprint)).costUsd ?? 0;
  const request = {
    ...{ task, fingerprint, services, earlier: attempts },
    skills: readSkills(places.plugins, task.type),
    path: join(recordsOf(claim), attemptName(attempts.length + 1)),
    settings: {
      ...settings,
      subjects: settings.subjects.map(({ agent }) => ({ agent, model })),
      limits: { ...settings.limits, maxCostUsd: settings.limits.maxCostUsd - spent },
    },
  };
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const heartbeat = setInterval(() => {
    if (!claim.beat() || readNote(source)?.fingerprint !== fingerprint) abort();
  }, HEARTBEAT_MS);
  context.signal.addEventListener("abort", abort);
  onStart(name, task, model);
  try {
    await runAttempt(request, { ...context, signal: stop.signal });
    return undefined;
  } catch (error) {
    // The default model was checked at the start, and the folder is made only once the agent is ready.
    if (error instanceof SetupError && task.model && !existsSync(request.path) && claim.beat())
      return { ending: "bad_note", reason: `the note cannot be run: ${error.message}` };
    if (claim.beat()) throw error;
    return undefined;
  } finally {
    clearInterval(heartbeat);
    context.signal.removeEventListener("abort", abort);
  }
}

function finish(
  name: string,
  claim: Claim,
  { conclusion, attempts, task }: { conclusion: Conclusion; attempts: Attempt[]; task: Task | undefined },
  { places, settings: { subjects, billing = "subscription" } }: Workplace,
): Progress {
  const account = accountOf(conclusion, attempts, task?.type, subjects[0]?.agent === "claude-code" ? billing : "api");
  if (attempts.length > 0) writeFileSync(join(recordsOf(claim), TRANSCRIPT_FILE), transcriptOf(attempts));
  const path = publish(claim, name, places, doneNoteOf(account, conclusion, attempts));
  return { kind: "finished", path, account, reason: conclusion.reason };
}
