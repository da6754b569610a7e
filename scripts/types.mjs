import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { root } from "./install.mjs";

const TYPES = "dist/types";
/** The workspace's packages are not published, so the types must find each other by path. */
const OWN_MODULE = /(?<=from |import\()"(@are-sim\/[\w/-]+|\.[^"]*\.ts)"/g;

/** Writes the declarations that the package's exports reach, and no others. */
export function writeTypes() {
  execFileSync("node_modules/.bin/tsc", ["-p", "tsconfig.build.json"], { stdio: ["ignore", 2, 2] });
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const reached = new Set(Object.values(exports).flatMap(({ types }) => (types ? join(types) : [])));
  const texts = new Map();
  for (const file of reached) {
    const follow = (_, specifier) => {
      const source = specifier.startsWith(".")
        ? join(dirname(file), specifier)
        : join(TYPES, relative(root, fileURLToPath(import.meta.resolve(specifier))));
      reached.add(source.replace(/ts$/, "d.ts"));
      return `"./${relative(dirname(file), source).replace(/ts$/, "js")}"`;
    };
    texts.set(file, readFileSync(file, "utf8").replace(OWN_MODULE, follow));
  }
  rmSync(TYPES, { recursive: true });
  for (const [file, text] of texts) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}
