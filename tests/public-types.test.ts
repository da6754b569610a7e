import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../test-support/cli.ts";

test("the public types need no package but those that are installed beside are-sim", () => {
  const { exports, dependencies, peerDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const reached = new Set(Object.values(exports).flatMap(({ types }) => (types ? join(ROOT, types) : [])));
  const missing = [];
  for (const file of reached) {
    for (const [, specifier] of readFileSync(file, "utf8").matchAll(/(?:from |import\(|^import )"([^"]+)"/gm)) {
      if (specifier.startsWith(".")) reached.add(join(dirname(file), specifier.replace(/\.js$/, ".d.ts")));
      else if (!(specifier in { ...dependencies, ...peerDependencies })) missing.push(`${specifier} in ${file}`);
    }
  }
  expect(reached.size).toBeGreaterThan(Object.keys(exports).length);
  expect(missing).toEqual([]);
});
