import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** Makes a folder read-only, though files are open in it, which a remount would refuse. Returns the undoing. */
export function coverReadOnly(path) {
  execFileSync("mount", ["--bind", "-o", "ro", path, path]);
  let isCovered = true;
  const uncover = () => {
    if (isCovered) execFileSync("umount", ["--lazy", path]);
    isCovered = false;
  };
  onTestFinished(uncover);
  return uncover;
}

/** Mounts a real disk of 4 MB at `path`, until the test ends. It needs root. */
export function smallDisk(path) {
  const filler = join(path, ".filler");
  const remount = (options) => execFileSync("mount", ["-o", `remount,${options}`, path]);
  mkdirSync(path, { recursive: true });
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=4m", "tmpfs", path]);
  onTestFinished(() => void execFileSync("umount", ["--lazy", path]));
  return {
    /** Takes all but `kilobytes` of what is free. */
    fill(kilobytes = 0) {
      const { bavail, bsize } = statfsSync(path);
      try {
        appendFileSync(filler, Buffer.alloc(Math.max(0, bavail * bsize - kilobytes * 1024)));
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    makeReadOnly: () => remount("ro"),
    mend() {
      remount("rw");
      rmSync(filler, { force: true });
    },
  };
}
