import { readFileSync } from "node:fs";
import type { LoadHook, ResolveHook } from "node:module";
import manifest from "../../../../package.json" with { type: "json" };
import { DIST } from "./hook-parts.ts";
import { loadNotingImporter, resolveWithImporter } from "./json-imports.ts";

const SUBPATH = /^are-sim(\/.*)?$/;

/** Gives a user's scenario this very copy of are-sim, installed beside it or not, so that both share one registry. */
export const resolve: ResolveHook = (specifier, context, nextResolve) => {
  const subpath = SUBPATH.exec(specifier);
  const entry = subpath && (manifest.exports as Record<string, string | { default: string }>)[`.${subpath[1] ?? ""}`];
  const isOwnChunk = specifier.startsWith("./") && context.parentURL?.startsWith(DIST);
  const path = entry && typeof entry !== "string" ? `../${entry.default}` : isOwnChunk && specifier;
  return path
    ? { url: new URL(path, DIST).href, format: "module", shortCircuit: true }
    : resolveWithImporter(specifier, context, nextResolve);
};

/** tsx would parse and rewrite each part of are-sim that loads on demand. */
export const load: LoadHook = (url, context, nextLoad) =>
  url.startsWith(DIST) && url.endsWith(".js")
    ? { format: "module", source: readFileSync(new URL(url)), shortCircuit: true }
    : loadNotingImporter(url, context, nextLoad);
