import type { Rule } from "../rules/rule.ts";

export const CHANGE_RULES = {
  widened: {
    title: "Can do more than before",
    severity: "high",
    fix: "Take the grant back, or dismiss this if it is meant.",
  },
} as const satisfies Record<string, Rule>;
