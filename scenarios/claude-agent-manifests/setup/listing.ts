import { groupBy } from "../group-by.ts";
import { mergedSetting, settingValues } from "./settings.ts";
import type { Item } from "./setup.ts";

/** In characters. The budget is a share of the model's context, and built-in skills always keep their part. */
export const LISTING = { budget: 30_000, smallBudget: 8000, builtIn: 6314, description: 1536, firstLine: 100 } as const;

/** Decides how the model sees each skill and command that loads, and what that adds to a request. */
export function listSkills(items: readonly Item[]): void {
  const overrides = mergedSetting(items, "skillOverrides");
  const skills = items.filter(({ skill, loads }) => skill && loads);
  for (const item of skills) {
    const override = item.plugin ? undefined : overrides[item.name];
    const isHidden =
      item.shadowedBy ||
      item.skill?.disablesModelInvocation ||
      lacksDescription(item) ||
      override === "off" ||
      override === "user-invocable-only";
    item.listing = isHidden ? "hidden" : override === "name-only" ? "name-only" : "full";
  }

  const listed = skills.filter(({ listing, onDemand }) => listing !== "hidden" && !onDemand);
  const enabled = Object.entries(mergedSetting(items, "enabledPlugins")).flatMap(([id, isOn]) =>
    isOn ? id.replace(/@.*/, "") : [],
  );
  const budget = budgetOf(items);
  // Nobody installs a whole marketplace, so a plugin that the settings do not turn on has the budget to itself.
  for (const session of groupBy(listed, ({ plugin }) =>
    enabled.includes(plugin?.name ?? "") ? undefined : plugin?.name,
  ).values())
    for (const item of cutByBudget(session, budget)) Object.assign(item, { listing: "name-only", cutAt: budget });
  // A request writes a line's end as two bytes.
  for (const item of listed)
    item.contextBytes = Buffer.byteLength(item.listing === "full" ? fullLine(item) : `- ${item.name}`) + 2;
}

/** Those of one session's skills and commands that keep only their names, in a fresh home with no record of use. */
export function cutByBudget(listed: readonly Item[], budget: number): Item[] {
  const rank = ({ plugin, kind }: Item): number => (plugin ? (kind === "command" ? 2 : 3) : kind === "skill" ? 0 : 1);
  let room = listed.reduce((rest, { name }) => rest - name.length - 3, budget - LISTING.builtIn);
  const extraOf = (item: Item): number => fullLine(item).length - item.name.length - 2;
  const full = listed.filter(({ listing }) => listing === "full");
  if (full.reduce((sum, item) => sum + extraOf(item), 0) <= room) return [];
  return full
    .sort((a, b) => rank(a) - rank(b) || (a.plugin || b.plugin ? 0 : a.name.localeCompare(b.name, "en")))
    .filter((item) => {
      if (extraOf(item) > room) return true;
      room -= extraOf(item);
      return false;
    });
}

/** Outside a plugin, the first line of the body takes a description's place. */
export function lacksDescription({ plugin, skill, description }: Item): boolean {
  return plugin !== undefined && !(description ?? skill?.description ?? skill?.whenToUse);
}

/** Before it is cut to the limit for one entry. */
export function listedText({ skill, description, kind }: Item): string {
  const line =
    /\S.*/
      .exec(skill?.body ?? "")?.[0]
      .replace(/^#+\s+/, "")
      .trim() ?? (kind === "skill" ? "Skill" : "Custom command");
  const first = line.length > LISTING.firstLine ? `${line.slice(0, LISTING.firstLine - 3)}...` : line;
  return [(description ?? skill?.description ?? first).trim(), skill?.whenToUse?.trim()]
    .filter(Boolean)
    .join(" - ")
    .replace(/\s*\n\s*/g, " ");
}

/** The `name` in its frontmatter, where Claude Code heeds that. */
export function declaredNameOf({ plugin, kind, skill }: Item): string | undefined {
  const own = skill?.fields.name;
  return typeof own === "string" && /^[\w.:-]+$/.test(own) && (plugin || kind === "skill") ? own : undefined;
}

/** The second name under which a skill is listed, if its frontmatter gives one. */
export function aliasOf(item: Item): string | undefined {
  const { name, plugin } = item;
  const alias = declaredNameOf(item);
  const shown = alias && plugin && !alias.startsWith(`${plugin.name}:`) ? `${plugin.name}:${alias}` : alias;
  return shown === name ? undefined : shown;
}

export function fullLine(item: Item, text: string = listedText(item)): string {
  const alias = aliasOf(item);
  const cut = text.length > LISTING.description ? `${text.slice(0, LISTING.description - 1)}…` : text;
  return `- ${item.name}${alias ? ` (${alias})` : ""}: ${cut}`;
}

function budgetOf(items: readonly Item[]): number {
  const given = numberOf(mergedSetting(items, "env").SLASH_COMMAND_TOOL_CHAR_BUDGET);
  if (given > 0) return given;
  const isSmall = /^claude-\w+-4(?:-[0-6])?(?:-\d{8})?$/.test(String(settingValues(items, "model").at(-1)));
  const share = numberOf(settingValues(items, "skillListingBudgetFraction").at(-1)) || 0.01;
  return Math.round((isSmall ? LISTING.smallBudget : LISTING.budget) * share * 100);
}

function numberOf(value: unknown): number {
  return typeof value === "object" ? Number.NaN : Number(value);
}
