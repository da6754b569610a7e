import type { Env } from "@are-sim/agents";

export type Redact = (text: string) => string;

const SECRET_NAME = /(?:^|_)(?:API_?KEY|KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)$/i;
/** A shorter value, or a plain word or number, is a placeholder that also turns up in ordinary text. */
const SECRET_VALUE = /^(?![a-z]{0,15}$|\d+$)\S{8,}$/;

/** Blanks out the keys and tokens of this environment, wherever a provider, a tool or a model has echoed them. */
export function createRedactor(env: Env): Redact {
  const secrets = Object.entries(env)
    .flatMap(([name, value = ""]) => (SECRET_NAME.test(name) && SECRET_VALUE.test(value.trim()) ? value.trim() : []))
    .flatMap((secret) => [JSON.stringify(secret).slice(1, -1), secret]);
  const longestFirst = [...new Set(secrets)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((clean, secret) => clean.replaceAll(secret, "[redacted]"), text);
}
