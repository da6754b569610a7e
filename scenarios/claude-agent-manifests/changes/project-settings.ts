import { claudeCode } from "are-sim/files";
import type { Manifest } from "../fleet/manifest.ts";
import { BUILT_IN_AGENTS } from "../rules/loading.ts";
import { mergedSetting, settingsOf, settingValues } from "../setup/settings.ts";
import type { Item } from "../setup/setup.ts";
import { guardingPlugins } from "./plugin-grants.ts";

type Grant = claudeCode.ConfigGrant;

/** What the settings that a team shares come to, taken with each other and with the rest of the set-up. */
export interface ProjectSettings {
  grantsOf(file: Item): Grant[];
  /** The restrictions that `skillOverrides` puts on a skill or a command. */
  limitsOn(name: string): Grant[];
}

export function limit(value: string): Grant {
  return { kind: "switch", value, restricts: true };
}

export function projectSettings(
  manifests: readonly Manifest[],
  items: readonly Item[],
  isShared: (path: string) => boolean,
): ProjectSettings {
  const files = items.filter(
    ({ kind, scope, loads, path }) => kind === "settings" && scope === "project" && loads && isShared(path),
  );
  const local = files.find(({ name }) => name === "settings.local.json");
  const overrides = mergedSetting(files, "skillOverrides");
  const limitsOn = (name: string, shown = "it"): Grant[] => {
    const hidden = limit(`skillOverrides: the model may not start ${shown}`);
    if (overrides[name] === "off") return [hidden, limit(`skillOverrides: users may not start ${shown}`)];
    return overrides[name] === "user-invocable-only" ? [hidden] : [];
  };

  function* limitsIn(file: Item): Generator<Grant> {
    const { agent, skillOverrides, enabledPlugins, extraKnownMarketplaces } = settingsOf(file).values;
    const keysOf = (value: unknown): string[] => (claudeCode.isMapping(value) ? Object.keys(value) : []);
    if (typeof agent === "string" && agent === settingValues(files, "agent").at(-1)) {
      const isOwn = manifests.some(({ loads, agentType, name }) => loads && [agentType, name].includes(agent));
      if (isOwn || agent.includes(":") || BUILT_IN_AGENTS.includes(agent)) yield* agentLimit(agent);
    }
    // The set-up's own skills carry theirs, so that a rename lifts them and a deletion does not.
    for (const name of keysOf(skillOverrides))
      if (!items.some((item) => item.skill && item.scope === "project" && item.name === name))
        yield* limitsOn(name, name);
    const enabled = mergedSetting(files, "enabledPlugins");
    for (const id of Object.keys(enabled).length > 0 ? guardingPlugins(items).filter((own) => enabled[own]) : []) {
      const marketplace = id.replace(/.*@/, "");
      if (keysOf(enabledPlugins).includes(id)) yield limit(`guard hooks of ${id}`);
      if (keysOf(extraKnownMarketplaces).includes(marketplace)) yield limit(`guard hooks from ${marketplace}`);
    }
  }

  return {
    limitsOn,
    grantsOf(file) {
      const isTeams = files.includes(file);
      const stronger = isTeams && local && local !== file ? settingsOf(local).values : undefined;
      const own = claudeCode.configGrants("settings", file.text, { isUser: file.scope === "user", stronger });
      return isTeams ? [...own, ...limitsIn(file)] : own;
    },
  };
}

/** To run as an agent is to keep to its tools. These two have them all. */
export function agentLimit(name: string): Grant[] {
  return name === "general-purpose" || name === "claude" ? [] : [limit(`agent: ${name}`)];
}
