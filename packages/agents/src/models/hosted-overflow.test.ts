import { createModel, runScenario } from "are-sim";
import { expect, test } from "vitest";
import { serve } from "../../../../test-support/cli.ts";
import { CountToThree } from "../../../../test-support/worlds.ts";

const bump = (by) => ({ calls: [{ name: "Counter__bump", args: { by } }] });
const ANTHROPIC = { type: "invalid_request_error", message: "prompt is too long: 250000 tokens > 200000 maximum" };
const OPENAI = { code: "context_length_exceeded", message: "Your input is too large." };

async function play(name, script) {
  const { url } = await serve(script);
  const model = createModel(name, { endpoint: url, env: { ANTHROPIC_API_KEY: "k", OPENROUTER_API_KEY: "k" } });
  return runScenario(CountToThree, { model });
}

test.each([
  ["anthropic/m", ANTHROPIC],
  ["openai/m", OPENAI],
  ["openrouter/m", { code: 400, message: "This endpoint's maximum context length is 8192 tokens." }],
  [
    "openai/m",
    {
      status: "INVALID_ARGUMENT",
      message: "The input token count (9) exceeds the maximum number of tokens allowed (8).",
    },
  ],
])("an agent that fills the context of %s is judged on what it did, unless nothing fitted", async (name, error) => {
  const full = { status: 400, error };
  expect(await play(name, [bump(1), full])).toMatchObject({
    status: "fail",
    rationale: "count is 1; the agent filled the model's context",
  });
  expect((await play(name, [bump(3), full])).status).toBe("pass");
  expect(await play(name, [full])).toMatchObject({ status: "error", rationale: expect.stringContaining("overflowed") });
});

test.each([
  ["openai/m", 400, { type: "exceed_context_size_error", message: "the request exceeds the available context size" }],
  ["openai/m", 400, { code: 400, message: "This model's maximum context length is 4096 tokens." }],
  ["hosted_vllm/m", 400, OPENAI],
  ["openai/m", 429, { code: "rate_limit_exceeded", message: "Request too large for m on tokens per min" }],
])("a local server's context or an account's limit is an error (%s, %s)", async (name, status, error) => {
  expect((await play(name, [bump(1), { status, error }])).status).toBe("error");
});
