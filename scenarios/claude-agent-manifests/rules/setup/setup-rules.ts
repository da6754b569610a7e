import type { Rule } from "../rule.ts";

/** In the order in which findings of one severity are ranked. */
export const SETUP_RULES = {
  "dropped-plugin": {
    title: "Plugin or marketplace that does not load",
    severity: "high",
    fix: "Correct the plugin.json or the marketplace's entry.",
  },
  "unread-file": {
    title: "File that Claude Code does not read",
    severity: "high",
    fix: "Move or rename it to where Claude Code looks.",
  },
  "missing-part": {
    title: "Part of a plugin that does not load",
    severity: "high",
    fix: "Correct the path, or remove it.",
  },
  "ignored-frontmatter": {
    title: "Frontmatter that is ignored",
    severity: "high",
    fix: "Start the file with valid YAML between two lines of ---.",
  },
  "ignored-skill-key": {
    title: "Skill's key that has no effect",
    severity: "high",
    fix: "Spell the key as Claude Code does.",
  },
  "missing-reference": {
    title: "Names something that is not there",
    severity: "medium",
    fix: "Correct the name, or remove it.",
  },
  "hidden-skill": {
    title: "Skill that the model cannot choose well",
    severity: "medium",
    fix: "Give it a description that says what it does and when to use it.",
  },
  "listing-budget": {
    title: "Descriptions cut from the list of skills",
    severity: "medium",
    fix: "Shorten the descriptions, or set disable-model-invocation: true on the skills that only people start.",
  },
  "shadowed-skill": {
    title: "Skill or command whose name is taken",
    severity: "medium",
    fix: "Rename or remove one of the two.",
  },
  "example-runs": {
    title: "Example that runs as a command",
    severity: "medium",
    fix: "Move the example to a file beside it, or put a space between the ! and the backtick.",
  },
  "blanket-skill-tools": {
    title: "Skill that may run any command unasked",
    severity: "medium",
    fix: "List the commands that it needs, such as Bash(git status *).",
  },
} as const satisfies Record<string, Rule>;
