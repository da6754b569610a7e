import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** Writes a file, and the folders that lead to it. */
export function writeAt(path, content, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
}

/** A folder outside the checkout with these files, removed after the test. */
export function folderOf(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "are-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) writeAt(join(folder, path), content);
  return folder;
}
