import type { LoadHook, ResolveHook } from "node:module";
import { fileURLToPath } from "node:url";
import { MAX_BYTES } from "@are-sim/files/limits";
import { readText } from "@are-sim/files/read";
import { relativeImportsIn } from "@are-sim/runner/relative-imports";
import { after, isUsers } from "./hook-parts.ts";

// JSON that is imported by a computed path is in no fingerprint, and may be read on the loader's thread, where the
// watch cannot see it. So the module itself reports the read, when it runs.

const IMPORTER = "are-sim-importer";

export const resolveWithImporter: ResolveHook = (specifier, context, nextResolve) =>
  after(nextResolve(specifier, context), (resolved) => {
    const { parentURL = "", conditions } = context;
    // Newer Nodes pass `require()` through these hooks too, and its read is seen as any other is.
    if (!conditions.includes("import")) return resolved;
    const url = new URL(resolved.url);
    const isData = /^(\.|\/|file:)/.test(specifier) && url.pathname.endsWith(".json") && isUsers(url.href);
    if (!isData || !isUsers(parentURL)) return resolved;
    const importer = fileURLToPath(parentURL);
    if (relativeImportsIn(readText(importer, MAX_BYTES.scenarioSource)).includes(specifier)) return resolved;
    url.searchParams.set(IMPORTER, importer);
    return { ...resolved, url: url.href };
  });

export const loadNotingImporter: LoadHook = (url, context, nextLoad) => {
  const importer = new URL(url).searchParams.get(IMPORTER);
  if (importer === null) return nextLoad(url, context);
  return after(nextLoad(url, context), (loaded) => {
    const { source, format } = loaded;
    const text = typeof source === "string" ? source : new TextDecoder().decode(source as Uint8Array);
    const module = format === "json" ? `export default JSON.parse(${JSON.stringify(text)});` : text;
    const note = `globalThis[Symbol.for("are-sim.noteImport")]?.(...${JSON.stringify([fileURLToPath(url), importer])});`;
    return { ...loaded, format: "module", source: note + module };
  });
};
