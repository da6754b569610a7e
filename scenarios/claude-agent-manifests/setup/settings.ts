import { claudeCode } from "are-sim/files";
import type { SetupFile } from "../fleet/inputs.ts";

type Values = Readonly<Record<string, unknown>>;

const parsed = new WeakMap<SetupFile, claudeCode.SettingsFile>();

export function settingsOf(file: SetupFile): claudeCode.SettingsFile {
  if (!parsed.has(file)) parsed.set(file, claudeCode.readSettings(file.text));
  return parsed.get(file) as claudeCode.SettingsFile;
}

/** What the settings in force give a key, the strongest file last. */
export function settingValues(files: readonly SetupFile[], key: string): unknown[] {
  const rank = ({ scope, name }: SetupFile): number => (scope === "user" ? 0 : name === "settings.json" ? 1 : 2);
  return files
    .filter(({ kind, skipped }) => kind === "settings" && !skipped)
    .sort((a, b) => rank(a) - rank(b))
    .map((file) => settingsOf(file).values[key])
    .filter((value) => value !== undefined);
}

/** For a key that holds an object, whose entries add up over the files. */
export function mergedSetting(files: readonly SetupFile[], key: string): Values {
  return Object.fromEntries(settingValues(files, key).filter(claudeCode.isMapping).flatMap(Object.entries));
}
