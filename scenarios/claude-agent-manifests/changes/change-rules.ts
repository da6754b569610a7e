import type { Rule } from "../rules/rule.ts";

export const CHANGE_RULES = {} as const satisfies Record<string, Rule>;
