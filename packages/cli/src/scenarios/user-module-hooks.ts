import type { LoadHook, ResolveHook } from "node:module";
import { fileURLToPath } from "node:url";
import { MAX_BYTES } from "@are-sim/files/limits";
import { readText } from "@are-sim/files/read";
import { after, DIST, isUsers } from "./hook-parts.ts";

const SOURCE = /\.(m?[jt]s|json)$/;

/** The JavaScript files that were named as scenarios. */
const namedScripts = new Set<string>();

/** Has a user's files load as ES modules in a folder whose package.json does not say so. */
export const resolve: ResolveHook = (specifier, context, nextResolve) =>
  after(nextResolve(specifier, context), (resolved) => {
    const { url } = resolved;
    if (!isUsers(url)) return resolved;
    if (context.parentURL?.startsWith(DIST) && /\.m?js$/.test(url)) namedScripts.add(url);
    const isModule = namedScripts.has(url) || new URL(url).pathname.endsWith(".ts");
    return isModule ? { ...resolved, format: "module" } : resolved;
  });

export const load: LoadHook = (url, context, nextLoad) => {
  // Node takes every source for UTF-8, of any size.
  const path = isUsers(url) ? fileURLToPath(url) : "";
  const source = SOURCE.test(path) ? readText(path, MAX_BYTES.scenarioSource) : undefined;
  return after(nextLoad(url, context), (loaded) => ({
    ...loaded,
    source: loaded.source && (source === undefined ? loaded.source : exposingVariables(source, url, loaded.format)),
    // Node cannot run decorators, and tsx compiles them only in what it takes for TypeScript.
    format: namedScripts.has(url) ? "module-typescript" : loaded.format,
  }));
};

/** Lets the runner see whether episodes share the module's state. No line moves, so errors keep their places. */
function exposingVariables(source: string, url: string, format: string | null | undefined): string {
  if (!format?.startsWith("module")) return source;
  // A default export has no name inside its module.
  const self = /\bexport\s+default\b/.test(source) ? `import * as __self__ from ${JSON.stringify(url)};` : "";
  const reader = `(__name__) => ${self && '__name__ === "default" ? __self__.default : '}eval(__name__)`;
  const expose = `${self}globalThis[Symbol.for("are-sim.exposeVariables")]?.(${JSON.stringify(fileURLToPath(url))}, ${reader});`;
  return source.replace(/^(#!.*\n)?/, (shebang) => shebang + expose);
}
