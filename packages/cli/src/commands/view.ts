import { once } from "node:events";
import { existsSync, readdirSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { SetupError } from "@are-sim/core";
import { reading } from "@are-sim/files";
import { countOf, createJudge, createRedactor, endLoopsAfter } from "@are-sim/runner";
import { exportRuns, type PlayHost, readAssets, startViewer } from "@are-sim/viewer";
import type { Flags } from "../arguments/flags.ts";
import { MOVE_SECONDS } from "../arguments/flags.ts";
import { settingsOf } from "../arguments/settings.ts";
import { type Described, describeScenarios } from "../scenarios/describe.ts";
import { interruptSignal } from "../terminal/interrupt.ts";
import { hideSecrets, oneLine, print, printProgress, printWarning, reserveStdout } from "../terminal/output.ts";

export type ViewFlags = Omit<Flags, "export"> & { export?: string };

export async function view({ export: file, ...flags }: ViewFlags, given: string | undefined): Promise<void> {
  reserveStdout("for results");
  hideSecrets(createRedactor(process.env));
  const folder = given ?? "runs";
  // With no ./runs yet, there is still a scenario to play, and a run to wait for.
  if (given !== undefined || existsSync(folder)) requireFolder(folder);
  const assets = readAssets(fileURLToPath(new URL("viewer", import.meta.url)));

  if (file !== undefined) {
    if (!/\.html?$/i.test(file)) throw new SetupError(`--export needs a file name that ends in .html, not ${file}`);
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) throw new SetupError(`${file} is a folder`);
    const count = exportRuns({ folder, file, assets, env: process.env, warn: printWarning });
    return print(`Wrote ${countOf(count, "run")} to ${oneLine(file)}`);
  }
  const play = await playHostOf(flags);
  const signal = interruptSignal();
  const viewer = await startViewer({ folder, port: flags.port, assets, play });
  print(viewer.url);
  const where = oneLine(resolve(folder));
  printProgress(`Open that address to see the runs in ${where}. Ctrl-C stops the viewer.`);
  if (!existsSync(folder)) printWarning(`there is no folder ${where} yet; for runs elsewhere, pass their folder`);
  if (!signal.aborted) await once(signal, "abort");
  await viewer.close();
}

function requireFolder(folder: string): void {
  if (!existsSync(folder)) throw new SetupError(`there is no folder ${folder}`);
  if (!statSync(folder).isDirectory()) throw new SetupError(`${folder} is a file; name the folder of its run`);
  reading(folder, () => readdirSync(folder));
}

async function playHostOf(flags: Flags): Promise<PlayHost> {
  const { scenarioFile: files = [] } = flags;
  const settings = settingsOf({ ...flags, timeout: flags.timeout ?? MOVE_SECONDS });
  endLoopsAfter(settings.limits.timeoutSeconds);
  // What was named is checked at once. The project's own scenarios are not loaded until someone wants to play.
  createJudge(settings, process.env);
  let described: Promise<Map<string, Described>> | undefined;
  const describe = (): Promise<Map<string, Described>> => (described ??= describeScenarios(files));
  if (files.length > 0) await describe();
  return {
    settings,
    env: process.env,
    observer: { onWarning: printWarning },
    list: async () => Array.from(await describe(), ([id, { description }]) => ({ id, description })),
    async load(id) {
      const { loadSource } = await import("../scenarios/select.ts");
      return loadSource({ id, file: (await describe()).get(id)?.file });
    },
  };
}
