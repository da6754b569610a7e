import { expect, test } from "vitest";
import { createRedactor } from "./index.ts";

test.each([
  ["OPENAI_API_KEY", "sk-abcdefgh", true],
  ["GH_TOKEN", " with-spaces-around\n", true],
  ["DB_PASSWORD", 'a"quote\\inside', true],
  ["DEPLOY_KEY", "a1b2c3d4e5f6g7h8i9j0k1", true],
  ["SORT_KEY", "created_at", false],
  ["GOOGLE_APPLICATION_CREDENTIALS", "/etc/keys/account-2024.json", false],
  ["LOCAL_API_KEY", "anything", false],
  ["MAX_TOKEN", "100000000", false],
])("%s=%j is a secret: %s", (name, value, isSecret) => {
  const redact = createRedactor({ [name]: value });
  const shown = isSecret ? "[redacted]" : value;
  expect(redact(`say ${value.trim()}`)).toBe(`say ${shown}`);
  expect(JSON.parse(redact(JSON.stringify(value.trim())))).toBe(shown);
});
