import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { decodeText, withUnixLines } from "@are-sim/core";
import { MAX_BYTES, readBytes } from "@are-sim/files";
import { relativeImportsIn } from "./relative-imports.ts";

/** A hash of a module and of all that it imports by relative path. It is the same in any checkout of the same code. */
export function codeVersionOf(entry: string): string {
  const digest = createHash("sha256");
  for (const { text } of modulesOf(entry)) digest.update(`${text}\0`);
  return digest.digest("hex");
}

export function* modulesOf(entry: string): Generator<{ file: string; text: string }> {
  const files = new Set([entry]);
  for (const file of files) {
    const text = withUnixLines(decodeText(readBytes(file, MAX_BYTES.scenarioSource)));
    yield { file, text };
    for (const specifier of relativeImportsIn(text)) {
      const path = resolve(dirname(file), specifier);
      const found = [
        path.replace(/js$/, "ts"),
        path,
        `${path}.ts`,
        `${path}.js`,
        `${path}/index.ts`,
        `${path}/index.js`,
      ].find(isFile);
      if (found) files.add(found);
    }
  }
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}
