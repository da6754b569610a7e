import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { SetupError } from "@are-sim/core";
import { isWithin } from "@are-sim/files";
import { JOURNAL, PLAN } from "@are-sim/runner";

export const CONFIG_FILE = "are.config.ts";
const NAMES = [CONFIG_FILE, "are.config.mts", "are.config.js", "are.config.mjs"];

/**
 * The config that was named, or else the one in the current folder. A config is code, so one is never taken from a run
 * folder, and only by name from a folder that overlaps one of the `examined` ones, which anyone may have written.
 */
export function findConfig(given: string | undefined, examined: readonly string[] = []): string | undefined {
  const path = given ?? NAMES.find((name) => existsSync(name));
  if (path === undefined) return undefined;
  if (!existsSync(path)) throw new SetupError(`there is no file ${path}`);
  const folder = realpathSync(dirname(path));
  for (let each = folder; each !== dirname(each); each = dirname(each))
    if ([PLAN, JOURNAL].every((name) => existsSync(join(each, name))))
      throw new SetupError(`${path} is code and lies in a run folder, so it is not loaded`);
  const overlaps = (other: string): boolean => isWithin(other, folder) || isWithin(folder, other);
  const audited = examined.filter((each) => existsSync(each)).find((each) => overlaps(realpathSync(each)));
  if (given === undefined && audited !== undefined)
    throw new SetupError(
      `${path} is code and belongs to the set-up that is being audited (${audited}), so it is not loaded; if you trust it, pass --config ${path}`,
    );
  return path;
}
