import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { ATTEMPTS, hasVerdict } from "@are-sim/runner";
import type { EpisodeRow } from "../api.ts";
import type { RunProgress } from "./phase.ts";
import { fileIn } from "./run-files.ts";
import { TraceReader } from "./trace-reader.ts";

/** In a run that is going, a trace from before the resume does not count. */
export function hasStarted(path: string, trace: string, { heldSinceMs = -Infinity }: RunProgress): boolean {
  const file = join(path, trace);
  // A resume may move it between these two looks.
  return existsSync(file) && Number(statSync(file, { throwIfNoEntry: false })?.mtimeMs) >= heldSinceMs;
}

/** A resume keeps the row of an episode that has no verdict until it has played that again. */
export function isOutdated(path: string, row: EpisodeRow, phase: RunProgress): row is EpisodeRow & { trace: string } {
  const file = phase.state === "running" && !hasVerdict(row) && row.trace && fileIn(path, row.trace);
  if (!file) return false;
  if (!hasStarted(path, row.trace as string, phase)) return true;
  if (!existsSync(join(path, ATTEMPTS))) return false;
  const trace = new TraceReader();
  trace.catchUp(file);
  return !trace.hasEnded;
}
