import { claudeCode } from "are-sim/files";
import { expect, test } from "vitest";
import { load, skill } from "../test-support/setups.ts";
import { AGENT_KEYS } from "./agent-keys.ts";
import { auditFleet } from "./audit.ts";

const KEYS = [
  ...new Set([...AGENT_KEYS, ...claudeCode.SKILL_KEYS]),
  ..."globs applyTo path alwaysApply allowed_tools max_turns permission_mode readonly Model".split(" "),
];
const PLUGIN_KEYS = "name version description source strict agents skills commands hooks mcpServers".split(" ");
const SETTINGS_KEYS = "agent model skillListingBudgetFraction claudeMdExcludes disabledMcpjsonServers".split(" ");
const SETTINGS_MAPS = "env skillOverrides enabledPlugins extraKnownMarketplaces sandbox".split(" ");

// No text or number can be made of such a map.
test.each([[{ toString: 1 }], [[{ toString: 1 }]]])("%j as the value of any key stops no audit", (odd) => {
  const markdown = KEYS.flatMap((key, at) => {
    const fields = { name: `n${at}`, description: "Brews tea", context: "fork", [key]: odd };
    const lines = Object.entries(fields).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
    return [`agents/${at}.md`, `skills/${at}/SKILL.md`, `rules/${at}.md`].map((path) => [
      `.claude/${path}`,
      skill(lines.join("\n")),
    ]);
  });
  const inner = { SLASH_COMMAND_TOOL_CHAR_BUDGET: odd, tea: odd };
  const setups = [
    Object.fromEntries(markdown),
    ...PLUGIN_KEYS.map((key) => ({
      ".claude-plugin/marketplace.json": {
        name: "m",
        owner: { name: "o" },
        plugins: [{ name: "q", source: "./q", [key]: odd }],
      },
      "p/.claude-plugin/plugin.json": { name: "p", [key]: odd },
    })),
    ...[...SETTINGS_KEYS.map((key) => ({ [key]: odd })), ...SETTINGS_MAPS.map((key) => ({ [key]: inner }))].map(
      (settings) => ({ ".claude/settings.json": settings, ".claude/skills/tea/SKILL.md": skill(), "CLAUDE.md": "Hi." }),
    ),
  ];
  for (const files of setups) expect(auditFleet(load(files).inputs).holders()).not.toEqual([]);
});
