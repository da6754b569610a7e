import type { LoadHook, ResolveHook } from "node:module";
import { fileURLToPath } from "node:url";
import { MAX_BYTES } from "@are-sim/files/limits";
import { readText } from "@are-sim/files/read";
import manifest from "../../../../package.json" with { type: "json" };

const DIST = new URL(".", import.meta.url).href;
const SOURCE = /\.(m?[jt]s|json)$/;
const SUBPATH = /^are-sim(\/.*)?$/;

/** The JavaScript files that were named as scenarios. */
const namedScripts = new Set<string>();

/**
 * Gives a user's scenario this very copy of are-sim, installed beside it or not, so that both share one registry.
 * It also has their files load as ES modules in a folder whose package.json does not say so.
 */
export const resolve: ResolveHook = async (specifier, context, nextResolve) => {
  const subpath = SUBPATH.exec(specifier);
  const entry = subpath && (manifest.exports as Record<string, string | { default: string }>)[`.${subpath[1] ?? ""}`];
  if (entry && typeof entry !== "string") {
    return { url: new URL(`../${entry.default}`, DIST).href, format: "module", shortCircuit: true };
  }
  const resolved = await nextResolve(specifier, context);
  const { url } = resolved;
  if (!isUsers(url)) return resolved;
  if (context.parentURL?.startsWith(DIST) && /\.m?js$/.test(url)) namedScripts.add(url);
  return namedScripts.has(url) || new URL(url).pathname.endsWith(".ts") ? { ...resolved, format: "module" } : resolved;
};

export const load: LoadHook = async (url, context, nextLoad) => {
  // Node takes every source for UTF-8, of any size.
  const path = isUsers(url) ? fileURLToPath(url) : "";
  const source = SOURCE.test(path) ? readText(path, MAX_BYTES.scenarioSource) : undefined;
  const loaded = await nextLoad(url, context);
  return {
    ...loaded,
    source: loaded.source && (source ?? loaded.source),
    // Node cannot run decorators, and tsx compiles them only in what it takes for TypeScript.
    format: namedScripts.has(url) ? "module-typescript" : loaded.format,
  };
};

function isUsers(url: string): boolean {
  return url.startsWith("file:") && !url.startsWith(DIST) && !url.includes("/node_modules/");
}
