import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { scratch } from "./measure.ts";

/** Gives the path of a compiled file of bench/jobs. It imports this clone's build, wherever it lies. */
export function compileJob(name: string): string {
  const alias = {
    "are-sim": resolve("dist/index.js"),
    "are-sim/apps": resolve("dist/apps.js"),
    "are-sim/gaia2": resolve("dist/gaia2.js"),
  };
  const outfile = join(scratch, `${name}.mjs`);
  buildSync({
    entryPoints: [`bench/jobs/${name}.ts`],
    outfile,
    format: "esm",
    platform: "node",
    target: "node20",
    bundle: true,
    alias,
    external: Object.values(alias),
  });
  return outfile;
}
