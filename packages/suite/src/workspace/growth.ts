import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { AreError } from "@are-sim/core";
import { MAX_BYTES } from "@are-sim/files";
import { MAX_ENTRIES } from "./entries.ts";

const CHECK_EVERY_MS = 1000;
/** An agent may pass what can be stored for a while, as when it builds something and cleans up. */
const LEEWAY = 5;

/**
 * Keeps an agent that writes without end from filling the disk. The signal follows `given`, and also aborts when the
 * folder has grown far past what could be stored.
 */
export function watchGrowth(path: string, given: AbortSignal | undefined): { signal: AbortSignal; stop(): void } {
  const overgrown = new AbortController();
  const most = { bytes: MAX_BYTES.agentFolder * LEEWAY, entries: MAX_ENTRIES * LEEWAY };
  let timer: NodeJS.Timeout | undefined;
  const check = async (): Promise<void> => {
    const started = performance.now();
    const fits = await fitsIn(path, { ...most });
    if (!timer) return;
    // A big folder is measured less often, so that this never takes much of a core.
    if (fits) timer = setTimeout(check, CHECK_EVERY_MS + 10 * (performance.now() - started));
    else overgrown.abort(new AreError(`the workspace grew past ${most.bytes / 2 ** 20} MB or ${most.entries} files`));
  };
  timer = setTimeout(check, CHECK_EVERY_MS);
  return {
    signal: AbortSignal.any(given ? [given, overgrown.signal] : [overgrown.signal]),
    stop() {
      clearTimeout(timer);
      timer = undefined;
    },
  };
}

/** Takes what the folder holds from `room`. What the agent removes meanwhile counts for nothing. */
async function fitsIn(folder: string, room: { bytes: number; entries: number }): Promise<boolean> {
  for (const name of await readdir(folder).catch(() => [])) {
    const stats = await lstat(join(folder, name)).catch(() => undefined);
    room.bytes -= stats?.size ?? 0;
    if (room.bytes < 0 || --room.entries < 0) return false;
    if (stats?.isDirectory() && !(await fitsIn(join(folder, name), room))) return false;
  }
  return true;
}
