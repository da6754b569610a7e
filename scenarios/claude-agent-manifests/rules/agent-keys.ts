export const AGENT_KEYS = [
  ..."name description tools disallowedTools model permissionMode maxTurns skills mcpServers hooks".split(" "),
  ..."memory effort isolation color background initialPrompt".split(" "),
];

/** Keys that people write for each real one, in lower case and without hyphens or underscores. */
const RESTRICTIONS: Readonly<Record<string, RegExp>> = {
  tools: /^(?:(?:allow|allowed|available|enabled|permitted)?tools?|toolsallowed|permissions)$/,
  disallowedTools: /^(?:disallow|disallowed|deny|denied|blocked|disabled|forbidden|excluded?|restricted)tools$/,
  permissionMode: /^(?:permissionmode|readonly)$/,
};

/** The key that restricts an agent which this one is, or looks like. */
export function restrictionMeantBy(key: string): string | undefined {
  return Object.keys(RESTRICTIONS).find((real) => RESTRICTIONS[real]?.test(lettersOf(key)));
}

/** The real key that differs from this one at most in case, hyphens and underscores. */
export function rightSpellingOf(key: string): string | undefined {
  return AGENT_KEYS.find((real) => real.toLowerCase() === lettersOf(key));
}

function lettersOf(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, "");
}
