import { statfsSync } from "node:fs";
import { StorageError } from "@are-sim/core";

/** Enough for an attempt's plan and reserve. With less, one could be paid for and leave no record of how it ended. */
const LEAST_BYTES = 2 ** 18;

export function requireRoom(path: string): void {
  const { blocks, bavail, bfree, bsize } = statfsSync(path);
  const free = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
  // Some network disks report no size at all.
  if (blocks > 0 && free < LEAST_BYTES) throw new StorageError(`cannot write ${path}: no space left on device`);
}

/** Whether the disk is to blame, so that no other note would fare better. */
export function isDiskFault(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code, cause } = error as NodeJS.ErrnoException;
  return error instanceof StorageError || /^(ENOSPC|EDQUOT|EROFS)$/.test(String(code)) || isDiskFault(cause);
}
