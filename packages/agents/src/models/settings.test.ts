import net from "node:net";
import tls from "node:tls";
import { LLMock } from "@copilotkit/aimock";
import { createModel, SetupError } from "are-sim";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../../../../test-support/listener.ts";

const KEY = "sk-test-0123456789";
const env = { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY, GEMINI_API_KEY: KEY, OPENROUTER_API_KEY: KEY };
const LIMITS = { temperature: 0, maxOutputTokens: 9000 };
const effort = (reasoningEffort) => ({ reasoningEffort });
const google = (generationConfig) => ({ generationConfig });

const mock = new LLMock({ port: 0, host: "127.0.0.1" });
beforeAll(() => mock.on({ userMessage: "Hello." }, { content: "Hi." }).start());
afterAll(() => mock.stop());

/** Asks twice. `openai/…` has no endpoint, so that it speaks the Responses API: its TLS connections lead to loopback. */
async function send(name, settings) {
  const server = await listen(async ({ url, body }, response) => {
    const reply = await fetch(mock.url + url.pathname + url.search, { method: "POST", body });
    response.writeHead(reply.status, { "content-type": "text/event-stream", connection: "close" });
    response.end(await reply.text());
  });
  const connect = vi.spyOn(tls, "connect").mockImplementation(() => {
    const socket = net.connect(server.port, "127.0.0.1", () => socket.emit("secureConnect"));
    return socket;
  });
  onTestFinished(() => connect.mockRestore());
  const model = createModel(name, { endpoint: name.startsWith("openai/") ? undefined : server.url, env, ...settings });
  const warnings = [];
  const context = { actor: "main", signal: new AbortController().signal, warn: (text) => warnings.push(text) };
  for (const _ of [1, 2])
    expect((await model.generate({ messages: [{ role: "user", text: "Hello." }] }, context)).text).toBe("Hi.");
  return { body: JSON.parse(server.requests[1].body), warnings };
}

test.each([
  ["anthropic/claude-sonnet-4-6", LIMITS, { temperature: 0, max_tokens: 9000 }],
  ["anthropic/claude-sonnet-4-6", effort("low"), { thinking: { type: "adaptive" }, output_config: { effort: "low" } }],
  ["anthropic/claude-sonnet-4-6", effort("none"), { thinking: { type: "disabled" } }],
  [
    "anthropic/claude-haiku-4-5-20251001",
    { ...effort("medium"), maxOutputTokens: 9000 },
    { thinking: { type: "enabled", budget_tokens: 8192 }, max_tokens: 9000 },
  ],
  ["openai/gpt-4o", LIMITS, { temperature: 0, max_output_tokens: 9000 }],
  ["openai/gpt-5", effort("minimal"), { reasoning: { effort: "minimal" } }],
  ["gemini/gemini-2.5-flash", LIMITS, google(LIMITS)],
  ["gemini/gemini-2.5-flash", effort("high"), google({ thinkingConfig: { thinkingBudget: 24_576 } })],
  ["gemini/gemini-2.5-flash", effort("none"), google({ thinkingConfig: { thinkingBudget: 0 } })],
  ["gemini/gemini-3-pro-preview", effort("low"), google({ thinkingConfig: { thinkingLevel: "low" } })],
  ["hosted_vllm/m", { ...LIMITS, ...effort("low") }, { temperature: 0, max_tokens: 9000, reasoning_effort: "low" }],
  ["litellm_proxy/gpt-5", { maxOutputTokens: 9000 }, { max_completion_tokens: 9000 }],
  ["openrouter/a/b", LIMITS, { temperature: 0, max_tokens: 9000, provider: { require_parameters: true } }],
  [
    "openrouter/anthropic/claude-sonnet-4.6",
    effort("xhigh"),
    { reasoning: { effort: "xhigh" }, provider: { require_parameters: true } },
  ],
])("%s is sent %j, and nothing else changes", async (name, settings, fields) => {
  const plain = await send(name, {});
  expect(JSON.stringify(plain.body)).not.toMatch(/temperature|reasoning"|effort|thinking|require_parameters/);
  expect(await send(name, settings)).toEqual({ body: { ...plain.body, ...fields }, warnings: [] });
});

test.each([
  ["openai/gpt-5", { temperature: 0 }, "temperature"],
  ["openai/gpt-4o", effort("high"), "reasoningEffort"],
  ["anthropic/claude-sonnet-4-6", { temperature: 2 }, "temperature"],
  ["anthropic/claude-sonnet-4-6", { temperature: 0, ...effort("low") }, "temperature"],
  ["anthropic/claude-sonnet-4-6", { maxOutputTokens: 1e6 }, "maxOutputTokens"],
  ["anthropic/claude-opus-5-5", effort("none"), "reasoningEffort"],
])("%s warns once that it cannot follow %j", async (name, settings, setting) => {
  const { warnings } = await send(name, settings);
  expect(warnings).toEqual([expect.stringContaining(`${name}: ${setting} was not sent as given: `)]);
});

test("a setting that was not given gets no warning", async () => {
  expect((await send("anthropic/unheard-of", { temperature: 0 })).warnings).toEqual([]);
});

test.each([
  ["claude-code/haiku", { temperature: 0 }, "cannot take temperature"],
  ["anthropic/claude-sonnet-4-6", effort("minimal"), 'no reasoning effort "minimal"'],
  ["gemini/gemini-2.5-pro", effort("xhigh"), 'no reasoning effort "xhigh"'],
  ["anthropic/claude-sonnet-4-5", { ...effort("low"), maxOutputTokens: 1024 }, "thinks with 1024 tokens"],
  ["ollama/m", { temperature: Number.NaN }, "must be a number from 0 up, not NaN"],
  ["ollama/m", { maxOutputTokens: 0 }, "must be a whole number from 1 up"],
  ["ollama/m", effort("most"), "must be one of none, minimal"],
])("%s refuses %j", (name, settings, problem) => {
  const create = () => createModel(name, { env, ...settings });
  expect(create).toThrow(SetupError);
  expect(create).toThrow(problem);
});
