import { CHANGE_RULES } from "../changes/change-rules.ts";
import { AGENT_RULES } from "./agent-rules.ts";
import { CONFIG_RULES } from "./config/config-rules.ts";
import { MODEL_RULES } from "./model-rules.ts";
import { SETUP_RULES } from "./setup/setup-rules.ts";

export { SEVERITIES, type Severity } from "./rule.ts";

/** In the order in which findings of one severity are ranked. */
export const RULES = { ...CHANGE_RULES, ...CONFIG_RULES, ...SETUP_RULES, ...AGENT_RULES, ...MODEL_RULES } as const;

export type RuleId = keyof typeof RULES;
export const RULE_IDS = Object.keys(RULES) as RuleId[];
