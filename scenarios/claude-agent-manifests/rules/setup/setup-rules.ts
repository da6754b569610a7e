import type { Rule } from "../rule.ts";

export const SETUP_RULES = {} as const satisfies Record<string, Rule>;
