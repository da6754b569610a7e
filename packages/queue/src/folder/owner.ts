import { hash, randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { isAlive } from "@are-sim/runner";

const HOST = hash("sha256", hostname()).slice(0, 8);
export const THIS_PROCESS = `${HOST}-${process.pid}-${randomBytes(4).toString("hex")}`;
export const NO_OWNER = "free";

export const HEARTBEAT_MS = 500;
const SILENCE_MS = 120_000;
const LAST_CHANCE_MS = 5000;

/** Whether the process that a claim's folder is named after has stopped working on it. */
export async function hasLeft(owner: string, heartbeatFile: string): Promise<boolean> {
  const [host, pid] = owner.split("-");
  if (owner === THIS_PROCESS) return false;
  if (owner === NO_OWNER || (host === HOST && !isAlive(Number(pid)))) return true;
  // The id may be a new process's by now, or another machine's.
  const lastBeat = (): number | undefined => statSync(heartbeatFile, { throwIfNoEntry: false })?.mtimeMs;
  const beat = lastBeat();
  if (beat === undefined || Date.now() - beat < SILENCE_MS) return false;
  // After the machine has slept, every owner looks silent for a moment.
  await sleep(LAST_CHANCE_MS);
  return lastBeat() === beat;
}
