import type { Fields } from "../yaml-fields.ts";
import { type Hook, readDeclaredHooks, strayGuards } from "./hooks.ts";
import { ignoredSettings } from "./ignored-settings.ts";
import { readJsonFile } from "./json-file.ts";
import { isInForce, type PermissionRule, readPermissions } from "./permissions.ts";
import { type ConfigProblem, type Flaw, keysOf, type Locate, placeFlaws } from "./problem.ts";
import { SETTING_SHAPES } from "./setting-shapes.ts";
import { objectOf } from "./shapes.ts";

interface SettingsContent {
  values: Fields;
  rules: PermissionRule[];
  hooks: Hook[];
}

/** Its own `values`, `rules` and `hooks` are those in force: none, unless the file loads. */
export interface SettingsFile extends SettingsContent {
  loads: boolean;
  /** All that the author seems to have meant, even in a file that is dropped. */
  declared: SettingsContent;
  /** Those with `dropsFile` come first. */
  problems: ConfigProblem[];
  locate: Locate;
}

const SETTINGS = objectOf(SETTING_SHAPES);
/** Their keys are the user's own names, which may be those of events. */
const KEYED_BY_USER = `mcpServers managedMcpServers lspServers pluginConfigs enabledPlugins extraKnownMarketplaces env
  skillOverrides modelSettings`.split(/\s+/);

/** Reads the text of a settings.json as Claude Code does, where one bad value drops the whole file. */
export function readSettings(text: string): SettingsFile {
  const { fields, problem, repeats, locate } = readJsonFile(text, "setting");
  const permissions = readPermissions(fields.permissions);
  const hooks = readDeclaredHooks(fields.hooks);
  const badValues = SETTINGS(fields, []).map(
    ({ at, wanted, isAbsent }): Flaw => ({
      about: "setting",
      at,
      cause: `${typeof at.at(-1) === "number" ? "an entry of " : ""}${keysOf(at)} is ${isAbsent ? "missing" : `not ${wanted}`}`,
      fix: isAbsent ? `Add ${keysOf(at)}, as ${wanted}.` : `Make it ${wanted}, or remove it.`,
      dropsFile: true,
    }),
  );
  const stray = strayGuards(fields, KEYED_BY_USER);
  const strayKeys = new Set(stray.map(({ at }) => at[0]));
  const ignored = [...ignoredSettings(fields)].filter(({ at }) => !strayKeys.has(at[0]));
  const flaws = [...badValues, ...stray, ...hooks.flaws, ...permissions.flaws, ...ignored];
  // What is salvaged from broken JSON may not be what was meant, so it is not judged.
  const problems = problem ? [problem] : [...placeFlaws(flaws, text, locate), ...repeats];

  const loads = !problems[0]?.dropsFile;
  const declared = { values: fields, rules: permissions.rules, hooks: hooks.hooks };
  const inForce = loads
    ? { ...declared, rules: declared.rules.filter(isInForce) }
    : { values: {}, rules: [], hooks: [] };
  return { ...inForce, loads, declared, problems, locate };
}
