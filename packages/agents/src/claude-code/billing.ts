import type { Env } from "../env.ts";

export type Billing = "subscription" | "api";

/** Each of these takes the place of a subscription, and most do so without a sign in Claude Code's output. */
const KNOWN_SWITCHES = [
  ...["API_KEY", "AUTH_TOKEN", "PROFILE", "FEDERATION_RULE_ID"].map((name) => `ANTHROPIC_${name}`),
  ...["API_KEY_FILE_DESCRIPTOR", "GATEWAY_TOKEN_FILE_DESCRIPTOR"].map((name) => `CLAUDE_CODE_${name}`),
  ...["BEDROCK", "VERTEX", "FOUNDRY", "GATEWAY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD"].map(
    (name) => `CLAUDE_CODE_USE_${name}`,
  ),
];
/** New providers keep joining this family, so only the members that are known to be something else are spared. */
const PROVIDER_SWITCH = /^CLAUDE_CODE_USE_(?!(CCR_V2|COWORK_PLUGINS|NATIVE_FILE_SEARCH|POWERSHELL_TOOL)$)/;
const HEADERS = "ANTHROPIC_CUSTOM_HEADERS";
const CREDENTIAL_HEADER = /^\s*(x-api-key|authorization)\s*:/im;

/** The variables of `env` that would make Claude Code bill something other than a subscription. */
export function billingSwitchesIn(env: Env): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    value && (isSwitch(name) || (name === HEADERS && CREDENTIAL_HEADER.test(value))) ? name : [],
  );
}

export function withoutBillingSwitches(env: Env): Env {
  const kept: Env = Object.fromEntries(Object.entries(env).filter(([name]) => !isSwitch(name)));
  kept[HEADERS] &&= kept[HEADERS]
    .split(/\r?\n/)
    .filter((header) => !CREDENTIAL_HEADER.test(header))
    .join("\n");
  return kept;
}

/**
 * The `env` for our own settings, which outrank the files that Claude Code reads by itself. Without it, those files
 * would bring back what was hidden. `configured` is from the user's settings, and `kept` is what Claude Code gets.
 */
export function billingPins(configured: Env, kept: Env): Env {
  return Object.fromEntries(
    [...KNOWN_SWITCHES, ...billingSwitchesIn(configured)].map((name) => [name, kept[name] ?? ""]),
  );
}

function isSwitch(name: string): boolean {
  return KNOWN_SWITCHES.includes(name) || PROVIDER_SWITCH.test(name);
}
