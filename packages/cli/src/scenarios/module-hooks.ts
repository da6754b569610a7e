import type { LoadHook, ResolveHook } from "node:module";
import manifest from "../../../../package.json" with { type: "json" };

const DIST = new URL(".", import.meta.url).href;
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
  if (!url.startsWith("file:") || url.startsWith(DIST) || url.includes("/node_modules/")) return resolved;
  if (context.parentURL?.startsWith(DIST) && /\.m?js$/.test(url)) namedScripts.add(url);
  return namedScripts.has(url) || new URL(url).pathname.endsWith(".ts") ? { ...resolved, format: "module" } : resolved;
};

/** Node cannot run decorators, and tsx compiles them only in what it takes for TypeScript. */
export const load: LoadHook = async (url, context, nextLoad) => {
  const loaded = await nextLoad(url, context);
  return namedScripts.has(url) ? { ...loaded, format: "module-typescript" } : loaded;
};
