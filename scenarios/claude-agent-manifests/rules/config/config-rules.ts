import type { Rule } from "../rule.ts";

export const CONFIG_RULES = {} as const satisfies Record<string, Rule>;
