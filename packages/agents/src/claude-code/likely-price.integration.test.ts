import { emptyUsage } from "@are-sim/core";
import { expect, test } from "vitest";
import { installClaude, isolatedClaudeEnv } from "../../../../test-support/claude-install.ts";
import { serve, workspace } from "../../../../test-support/cli.ts";
import { createSubject } from "../index.ts";

// In USD for a million tokens of input.
test.each([
  ["haiku", {}, 0.1],
  ["sonnet", {}, 2],
  ["sonnet[1m]", {}, 2],
  ["opus", {}, 4],
  ["fable", {}, 10],
  ["opusplan", {}, 2],
  ["haiku", { ANTHROPIC_DEFAULT_HAIKU_MODEL: "claude-haiku-4-5" }, 1],
  ["anthropic/claude-sonnet-4-6", {}, 3],
  ["claude-opus-9-9", {}, 4],
  ["nonesuch", {}, null],
  // As on a machine that only hands episodes to workers.
  ["haiku", { CLAUDE_BIN: process.execPath }, 0.1],
])("a forecast prices %s with %j as the model that Claude Code would run", async (model, more, price) => {
  const server = await serve(["Unused."]);
  const env = { ...isolatedClaudeEnv(workspace().path, server.url), CLAUDE_BIN: installClaude(), ...more };
  const { pricing } = await createSubject({ agent: "claude-code", model }, { kind: "claude-code" }, { env });
  const cost = await pricing.priceOf({ ...emptyUsage(), inputTokens: 1000 });
  expect([cost && cost * 1000, server.requests]).toEqual([price && expect.closeTo(price), []]);
});
