import { claudeCode, withoutKeys } from "are-sim/files";
import type { Manifest } from "../fleet/manifest.ts";
import { SHELL_TOOLS, toolsHeld, WEB_TOOLS, WRITE_TOOLS } from "../fleet/tools.ts";
import { groupBy } from "../group-by.ts";
import type { Holder } from "../policy/stored.ts";
import type { Item } from "../setup/setup.ts";
import { ALL_TOOLS, WITHOUT } from "./gains.ts";
import { grantText } from "./grant-text.ts";

type Grant = claudeCode.ConfigGrant;
type Fields = Readonly<Record<string, unknown>>;

export const SESSION = "session";
export const AGENT = "agent ";

/** What each file of a set-up grants in effect. */
export function holdersOf(manifests: readonly Manifest[], items: readonly Item[]): Holder[] {
  const namesakes = groupBy(
    manifests.filter(({ loads }) => loads),
    ({ agentType }) => agentType,
  );
  const agents = manifests.map((manifest): Holder => {
    const { path, agentType, model, loads } = manifest;
    const rivals = (loads && namesakes.get(agentType)) || [];
    // Of the strongest folder's, Claude Code keeps the last.
    const isUsed = rivals.findLast(({ folder }) => folder === rivals[0]?.folder) === manifest;
    const id = agentId(agentType ?? path);
    return {
      path,
      id,
      model: model && withoutKeys(model),
      grants: isUsed ? [id, ...agentGrants(manifest)] : undefined,
    };
  });
  return [...agents, ...items.flatMap(itemHolder)];
}

export function agentId(name: string): string {
  return AGENT + withoutKeys(name);
}

export function toolGrants(tools: claudeCode.EffectiveTools): string[] {
  if (!tools.all) return tools.only;
  // Named as well, since "all tools" does not tell a reader what is new.
  const risky = toolsHeld(tools, [...WRITE_TOOLS, ...SHELL_TOOLS, ...WEB_TOOLS]);
  return [ALL_TOOLS, ...risky, ...tools.except.map((name) => WITHOUT + name)];
}

function agentGrants({ effectiveTools, frontmatter: { fields }, folder }: Manifest): string[] {
  // A list may name a whole server, and be refused one of its tools.
  const refused = claudeCode.splitTools(fields.disallowedTools).filter((name) => name.startsWith("mcp__"));
  const tools = [...toolGrants(effectiveTools), ...refused.map((name) => WITHOUT + claudeCode.toolName(name))];
  if (folder.scope === "plugin") return [...new Set(tools)];
  const mode = claudeCode.defaultModeOf({ permissions: { defaultMode: fields.permissionMode } }, { isUser: true });
  const { servers } = claudeCode.readInlineServers(fields.mcpServers);
  const named = [fields.mcpServers].flat().filter((entry) => typeof entry === "string");
  const others: Grant[] = [
    ...(mode ? [{ kind: "mode", value: mode, restricts: mode === "plan" || mode === "dontAsk" } as const] : []),
    ...hooksIn(fields),
    ...claudeCode.serverGrants(servers),
    ...named.map((name): Grant => ({ kind: "switch", value: `mcpServers: ${name}`, restricts: false })),
  ];
  return [...new Set([...tools, ...others.map(grantText)])];
}

function itemHolder(item: Item): Holder | [] {
  const { kind, path, name, loads, skill, plugin, shadowedBy } = item;
  if (kind === "instructions") return [];
  const grants = loads && !shadowedBy ? [...new Set(itemGrants(item).map(grantText))] : undefined;
  if (kind !== "skill" && kind !== "command")
    return { path, id: plugin ? `${SESSION} ${plugin.name}` : SESSION, grants };
  const model = skill?.fields.model;
  return { path, id: `skill ${name}`, grants, model: typeof model === "string" ? withoutKeys(model) : null };
}

function itemGrants({ kind, text, scope, skill }: Item): Grant[] {
  if (kind === "settings" || kind === "hooks" || kind === "mcp")
    return claudeCode.configGrants(kind, text, { isPlugin: scope === "plugin", isUser: scope === "user" });
  if (kind === "plugin") {
    const { hooks, servers } = claudeCode.readPluginConfig(text);
    return [...claudeCode.hookGrants(hooks), ...claudeCode.serverGrants(servers)];
  }
  if (!skill) return [];
  const rules = (list: "allow" | "deny", texts: readonly string[]): Grant[] =>
    texts
      .filter((rule) => !claudeCode.faultOfRule(rule, list))
      .map((value) => ({ kind: list, value, restricts: list === "deny" }));
  return [
    ...rules("allow", skill.allowedTools),
    ...rules("deny", skill.disallowedTools),
    ...hooksIn(skill.fields),
    ...(skill.disablesModelInvocation
      ? [{ kind: "switch", value: "disable-model-invocation", restricts: true } as const]
      : []),
  ];
}

function hooksIn({ hooks }: Fields): Grant[] {
  return claudeCode.hookGrants(claudeCode.readHooks(hooks || undefined).hooks);
}
