import { existsSync, realpathSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { IncompleteError, messageOf, registeredScenarios, SetupError } from "@are-sim/core";
import { checkFile, MAX_BYTES } from "@are-sim/files";
import { isAreFile, type LoadedScenario, locate, withinLimit } from "@are-sim/runner";
import { printWarning } from "../terminal/output.ts";
import { codeVersionOf } from "./code-version.ts";
import { installHooks } from "./install-hooks.ts";

const LOAD_SECONDS = 300;

const scenariosByFile = new Map<string, LoadedScenario[]>();
let ready: Promise<void> | undefined;

/** Imports a user's module, and returns the scenarios that it registered or exports. */
export async function loadFile(given: string): Promise<LoadedScenario[]> {
  if (!existsSync(given)) throw new SetupError(`there is no file ${given}`);
  if (isAreFile(given)) return [await (await import("@are-sim/gaia2/file")).loadAreScenario(given)];
  if (!/\.m?[jt]s$/.test(given)) throw new SetupError(`${given} is no .ts, .js or .json file`);
  checkFile(given, MAX_BYTES.scenarioSource);
  const file = realpathSync(given);
  const known = scenariosByFile.get(file);
  if (known) return known;

  ready ??= getReady();
  await ready;
  const before = new Set(registeredScenarios().keys());
  let exported: unknown[];
  const stop = new AbortController();
  const interrupt = (): void => stop.abort();
  process.on("SIGINT", interrupt);
  try {
    exported = Object.values(
      await withinLimit({ timeoutSeconds: LOAD_SECONDS, signal: stop.signal }, () => import(pathToFileURL(file).href)),
    );
  } catch (cause) {
    const place = messageOf(cause).includes(`${file}:`) ? "" : locate(cause, file);
    const Failure = cause instanceof IncompleteError ? IncompleteError : SetupError;
    throw new Failure(`cannot load ${given}: ${messageOf(cause)}${place}`, { cause });
  } finally {
    process.off("SIGINT", interrupt);
  }
  const codeVersion = codeVersionOf(file);
  const scenarios = [...registeredScenarios()]
    .filter(([id, scenario]) => !before.has(id) || exported.includes(scenario))
    .map(([id, scenario]) => ({ source: { id, file }, scenario, codeVersion }));
  scenariosByFile.set(file, scenarios);
  return scenarios;
}

async function getReady(): Promise<void> {
  const { watchForLoops } = await import("@are-sim/runner/loops");
  // Its thread starts while tsx loads.
  await Promise.all([watchForLoops(new URL("./watchdog.js", import.meta.url), printWarning), installHooks()]);
}
