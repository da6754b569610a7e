import { isMapping } from "../yaml-fields.ts";
import { type Hook, readHooks } from "./hooks.ts";
import { readJsonFile } from "./json-file.ts";
import { type ConfigProblem, type Locate, placeFlaws } from "./problem.ts";
import { readServers, type Server } from "./servers.ts";

export interface PluginConfig {
  hooks: Hook[];
  servers: Server[];
  problems: ConfigProblem[];
  locate: Locate;
}

/** Reads the hooks and servers that are written out in a plugin.json, as opposed to those in files that it names. */
export function readPluginConfig(text: string): PluginConfig {
  const { fields, locate } = readJsonFile(text, "hook");
  const { hooks, flaws } = readHooks(isMapping(fields.hooks) ? fields.hooks : undefined);
  const inline = readServers(isMapping(fields.mcpServers) ? fields.mcpServers : {});
  return { hooks, servers: inline.servers, problems: placeFlaws([...flaws, ...inline.flaws], text, locate), locate };
}
