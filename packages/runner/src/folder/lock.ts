import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { SetupError } from "@are-sim/core";
import { FILE_MODE } from "./private-files.ts";

/** Keeps two processes from working in one run folder. Returns the function that lets go. */
export function takeLock(path: string): () => void {
  for (;;) {
    try {
      writeFileSync(path, String(process.pid), { flag: "wx", mode: FILE_MODE });
      return () => rmSync(path, { force: true });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
    const holder = Number(readFileSync(path, "utf8"));
    if (isAlive(holder))
      throw new SetupError(`process ${holder} is working on this run; if that is not so, delete ${path}`);
    rmSync(path);
  }
}

export function isAlive(pid: number): boolean {
  // In a container, a new process often gets the id of the one that was killed.
  if (!(pid > 0) || pid === process.pid) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
