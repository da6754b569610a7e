import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { storing } from "@are-sim/core/errors";

/** A private, temporary folder for what a child process must read. Arguments would show in `ps`, and have a size limit. */
export class ScratchFolder {
  readonly path = storing(tmpdir(), () => realpathSync(mkdtempSync(join(tmpdir(), "are-sim-"))));

  write(name: string, content: string): string {
    const path = join(this.path, name);
    try {
      storing(path, () => writeFileSync(path, content, { mode: 0o600 }));
    } catch (error) {
      // The process that would have removed it never starts.
      this.remove();
      throw error;
    }
    return path;
  }

  remove(): void {
    try {
      rmSync(this.path, { recursive: true, force: true });
    } catch {
      // On a disk that has turned read-only, this must not hide the result or the error of the work itself.
    }
  }
}
