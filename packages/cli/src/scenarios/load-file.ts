import { existsSync, realpathSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { IncompleteError, messageOf, registeredScenarios, registrationOf, SetupError } from "@are-sim/core";
import { checkFile, MAX_BYTES } from "@are-sim/files";
import { type LoadedScenario, loading, locate, scenarioVersionOf, withinLimit } from "@are-sim/runner";
import { LOAD_SECONDS } from "@are-sim/runner/processes";
import PQueue from "p-queue";
import { installHooks } from "./install-hooks.ts";

const scenariosByFile = new Map<string, Promise<LoadedScenario[]>>();
/** One at a time, so that it is known which file registered what. */
const imports = new PQueue({ concurrency: 1 });
let hooks: Promise<void> | undefined;

export function isAreFile(path: string | undefined): path is string {
  return path !== undefined && /\.json$/i.test(path);
}

/** The scenario in one of ARE's files, or those that a user's module registers or exports. */
export async function loadFile(given: string, signal?: AbortSignal): Promise<LoadedScenario[]> {
  if (!existsSync(given)) throw new SetupError(`there is no file ${given}`);
  if (!isAreFile(given) && !/\.m?[jt]s$/.test(given)) throw new SetupError(`${given} is no .ts, .js or .json file`);
  const file = realpathSync(given);
  if (!scenariosByFile.has(file))
    scenariosByFile.set(file, isAreFile(given) ? loadAreFile(given) : loadModule(given, file, signal));
  return scenariosByFile.get(file) as Promise<LoadedScenario[]>;
}

export async function loadAreFile(path: string): Promise<LoadedScenario[]> {
  return [await (await import("@are-sim/gaia2/file")).loadAreScenario(path)];
}

async function loadModule(given: string, file: string, signal: AbortSignal | undefined): Promise<LoadedScenario[]> {
  const { module, registered } = await importAndWatch(given, signal);
  const code = scenarioVersionOf(file);
  const exported = Object.values(module);
  // An agent or a config may have imported it first.
  return [...registeredScenarios()]
    .filter(([id, each]) => registered.includes(id) || exported.includes(each) || locate(registrationOf(each), file))
    .map(([id, scenario]) => ({ id, file, scenario, code }));
}

/** Runs a user's module. Only a child process does. */
export async function importFile(given: string, signal?: AbortSignal): Promise<Record<string, unknown>> {
  const { module } = await importAndWatch(given, signal);
  loading.agentFiles.add(realpathSync(given));
  return module;
}

function importAndWatch(
  given: string,
  signal: AbortSignal | undefined,
): Promise<{ module: Record<string, unknown>; registered: string[] }> {
  checkFile(given, MAX_BYTES.scenarioSource);
  const file = realpathSync(given);
  return imports.add(async () => {
    hooks ??= installHooks();
    await hooks;
    const before = registeredScenarios().size;
    loading.file = given;
    try {
      const module = await withinLimit(
        { timeoutSeconds: LOAD_SECONDS, signal },
        () => import(pathToFileURL(file).href),
      );
      return { module, registered: [...registeredScenarios().keys()].slice(before) };
    } catch (cause) {
      const place = messageOf(cause).includes(`${file}:`) ? "" : locate(cause, file);
      const Failure = cause instanceof IncompleteError ? IncompleteError : SetupError;
      throw new Failure(`cannot load ${given}: ${messageOf(cause)}${place}`, { cause });
    } finally {
      loading.file = undefined;
    }
  });
}
