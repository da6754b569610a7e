import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import type { LoadedScenario } from "@are-sim/runner";

export const PROJECT_FOLDER = "scenarios";
const SCRIPT = /(?<!\.(?:test|spec|d))\.m?[jt]s$/;
const MAX_DEPTH = 8;

interface PackageManifest {
  name?: string;
  dependencies?: object;
  devDependencies?: object;
  "are-sim"?: { scenarios?: string | string[] };
}

/** The files of this folder's project, and of its dependencies, that register scenarios. Nothing is run to find them. */
export function findScenarioFiles(): string[] {
  const project = readManifest(".");
  // In are-sim's own checkout, that folder holds the built-in scenarios.
  if (project.name === "are-sim") return [];
  const searched = createRequire(resolve("package.json")).resolve.paths("any") ?? [];
  const fromPackages = Object.keys({ ...project.dependencies, ...project.devDependencies }).flatMap((name) => {
    const folder = searched.map((modules) => join(modules, name)).find((candidate) => existsSync(candidate));
    return folder ? [readManifest(folder)["are-sim"]?.scenarios ?? []].flat().map((file) => join(folder, file)) : [];
  });
  return [...projectFiles(), ...fromPackages];
}

/** The scenarios in the project's own folder. */
export async function discoverScenarios(): Promise<LoadedScenario[]> {
  const { loadFile } = await import("./load-file.ts");
  const byId = new Map<string, LoadedScenario>();
  for (const file of findScenarioFiles().filter((path) => path.startsWith(PROJECT_FOLDER))) {
    for (const loaded of await loadFile(file)) byId.set(loaded.source.id, loaded);
  }
  return [...byId.values()];
}

function projectFiles(folder = PROJECT_FOLDER, depth = 0): string[] {
  if (depth > MAX_DEPTH || !existsSync(`${folder}/`)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules" && !name.startsWith("."))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return projectFiles(path, depth + 1);
      // A helper script that lies there must not be run.
      return SCRIPT.test(entry.name) && existsSync(path) && readFileSync(path).includes("registerScenario") ? path : [];
    });
}

/** Empty for a folder with none, and for a broken one, about which npm has more to say than we do. */
function readManifest(folder: string): PackageManifest {
  try {
    return createRequire(import.meta.url)(resolve(folder, "package.json"));
  } catch {
    return {};
  }
}
