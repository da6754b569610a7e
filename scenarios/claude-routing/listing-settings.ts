import type { ClaudeProject } from "are-sim";
import { claudeCode } from "are-sim/files";
import { mergedSetting, settingsOf, settingValues } from "../claude-agent-manifests/setup/settings.ts";
import type { Item } from "../claude-agent-manifests/setup/setup.ts";
import type { Target } from "./inputs.ts";

/** The settings in force that change what the model is shown. A rule on a command or a path does not, and may hold a secret. */
export function listingSettings(items: readonly Item[]): ClaudeProject["listing"] {
  const number = (value: unknown): number | undefined => (Number(value) > 0 ? Number(value) : undefined);
  const deny = items
    .filter(({ kind, loads }) => kind === "settings" && loads)
    .flatMap((item) => settingsOf(item).rules)
    .filter(({ list, text }) => {
      const { tool = "", pattern } = claudeCode.parseRule(text) ?? {};
      return list === "deny" && (pattern === undefined || /^(?:Agent|Skill)$/.test(tool));
    });
  return {
    deny: [...new Set(deny.map(({ text }) => text))],
    skillOverrides: mergedSetting(items, "skillOverrides") as Record<string, string>,
    budgetCharacters: number(mergedSetting(items, "env").SLASH_COMMAND_TOOL_CHAR_BUDGET),
    budgetFraction: number(settingValues(items, "skillListingBudgetFraction").at(-1)),
    maxDescriptionCharacters: number(settingValues(items, "skillListingMaxDescChars").at(-1)),
  };
}

/** The rule that denies an agent or a skill. A skill that is denied by name stays in the listing. */
export function denialOf(
  { kind, name }: Target,
  deny: readonly string[],
): { rule: string; unlists: boolean } | undefined {
  const tool = kind === "agent" ? "Agent" : "Skill";
  const covers = (rule: string, pattern: string | undefined): boolean => {
    const parsed = claudeCode.parseRule(rule);
    return (parsed?.tool === tool || parsed?.tool === "*") && parsed.pattern === pattern;
  };
  const whole = deny.find((rule) => covers(rule, undefined));
  const rule = whole ?? deny.find((each) => covers(each, name));
  return rule === undefined ? undefined : { rule, unlists: whole !== undefined || kind === "agent" };
}
