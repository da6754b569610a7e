import { ScratchFolder } from "@are-sim/agents";
import { emptyUsage, messageOf, SetupError, StorageError } from "@are-sim/core";
import type { Cast } from "../../cast.ts";
import { RunFolder } from "../../folder/run-folder.ts";
import { playEpisode } from "../../play-episode.ts";
import type { Ending, JobData } from "../protocol.ts";
import { redactedBase64 } from "../redacted-base64.ts";
import { AttemptLog } from "./attempt-log.ts";
import type { JoinedRun } from "./joined-run.ts";

const POLL_MS = 200;
/** After this many attempts that never ended, an episode runs alone, so that it is clear which one kills workers. */
export const SUSPECT_TRIES = 2;

/**
 * Plays a job, unless its episode has ended, been withdrawn or lost its submitter. False if the attempt was cut off.
 * It throws a StorageError if this machine's disk has failed, which says nothing of the episode.
 */
export async function attempt(run: JoinedRun, job: JobData, earlierTries: number): Promise<boolean> {
  const log = new AttemptLog(run, job.spec.number);
  await log.send();
  if (!log.isOwner) return true;
  const poller = setInterval(() => log.poll(), POLL_MS);
  let ending: Ending | undefined;
  try {
    ending =
      earlierTries > SUSPECT_TRIES
        ? failure(run, `its worker died or stalled ${earlierTries} times, the last time with no other episode running`)
        : await play(run, job, log);
  } catch (error) {
    if (error instanceof StorageError) throw error;
    ending =
      error instanceof SetupError ? { setupError: error.message } : failure(run, `${run.name}: ${messageOf(error)}`);
  } finally {
    clearInterval(poller);
    await log.send(ending);
  }
  return log.isOwner;
}

async function play(run: JoinedRun, job: JobData, log: AttemptLog): Promise<Ending> {
  const { plan, stage, redact } = run;
  const { scenario, inputs, file } = await stage.prepare(job);
  // No path is the job's to choose.
  const spec = { ...job.spec, source: { id: job.spec.source.id, file }, fileName: "episode", isRepeated: false };
  const scratch = new ScratchFolder();
  try {
    const folder = new RunFolder(scratch.path, redact);
    const played = await playEpisode({ plan, cast: throwingDiskFaults(stage.cast), folder }, spec, scenario, {
      // Left out, they would be captured from this machine.
      inputs: inputs ?? null,
      budget: log,
      signal: log.signal,
      onWarning: (message) => log.warn(message),
      sink: { write: (record) => log.write(record), flush: () => log.poll() },
    });
    const artifacts = Object.entries(played.artifacts).map(([name, content]) => [
      name,
      redactedBase64(content, redact),
    ]);
    return {
      session: run.session,
      played: {
        ...played,
        tags: [...played.tags],
        notes: played.notes?.slice(),
        artifacts: Object.fromEntries(artifacts),
      },
      returned: stage.collect?.(spec, folder),
    };
  } finally {
    scratch.remove();
  }
}

function throwingDiskFaults(cast: Cast): Cast {
  return {
    ...cast,
    async play(...given) {
      const result = await cast.play(...given);
      if (result.cause instanceof StorageError) throw result.cause;
      return result;
    },
  };
}

function failure({ session }: JoinedRun, rationale: string): Ending {
  const nothing = { metrics: {}, tags: [], usage: emptyUsage(), durationMs: 0, artifacts: {} };
  return { session, played: { status: "error", rationale, ...nothing } };
}
