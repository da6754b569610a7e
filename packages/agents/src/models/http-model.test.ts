import dns from "node:dns";
import { once } from "node:events";
import net from "node:net";
import { pipeline } from "node:stream";
import tls from "node:tls";
import { LLMock } from "@copilotkit/aimock";
import { createModel, runScenario } from "are-sim";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { startModelServer } from "../../../../test-support/model-server.ts";
import { CountToThree } from "../../../../test-support/worlds.ts";

const KEY = "sk-test-0123456789";
const env = { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY, GEMINI_API_KEY: KEY, OPENROUTER_API_KEY: KEY };
const SONNET = "anthropic/claude-sonnet-4-6";
const bump = (by) => ({ name: "Counter__bump", args: { by } });

async function play(script, name = SONNET, options = {}) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  const warnings = [];
  const model = createModel(name, { endpoint: server.url, env });
  const result = await runScenario(CountToThree, { model, onWarning: (text) => warnings.push(text), ...options });
  return { ...result, warnings, requests: server.requests };
}

describe("against aimock, a server that others wrote", () => {
  const mock = new LLMock({ port: 0, host: "127.0.0.1" });
  beforeAll(async () => {
    mock.on({ hasToolResult: true }, { content: "It is 3." });
    mock.on(
      { userMessage: "Count to 3." },
      { toolCalls: [1, 2].map((by) => ({ name: "Counter__bump", arguments: JSON.stringify({ by }) })) },
    );
    await mock.start();
  });
  afterAll(() => mock.stop());

  test.each([
    SONNET,
    "openai/gpt-4o",
    "gemini/gemini-2.5-pro",
    "ollama/qwen3",
    "hosted_vllm/org/model",
    "litellm_proxy/any",
    "openrouter/openai/gpt-4o",
  ])("%s makes parallel calls and answers", async (name) => {
    const result = await runScenario(CountToThree, { model: createModel(name, { endpoint: mock.url, env }) });
    expect(result).toMatchObject({ status: "pass", finalMessage: "It is 3.", usage: { requests: 2 } });
  });

  test("with no endpoint, openai speaks the Responses API and asks that nothing be stored", async () => {
    let received = "";
    const relay = net.createServer((socket) => {
      socket.on("data", (bytes) => (received += bytes));
      pipeline(socket, net.connect(mock.port, "127.0.0.1"), socket, () => {});
    });
    await once(relay.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void relay.close());
    // Whatever the client, its TLS connections lead to the mock, as plain ones.
    const connect = vi.spyOn(tls, "connect").mockImplementation(() => {
      const socket = net.connect(relay.address().port, "127.0.0.1", () => socket.emit("secureConnect"));
      return socket;
    });
    const lookup = vi.spyOn(dns, "lookup").mockImplementation(() => expect.unreachable("a name was looked up"));
    onTestFinished(() => [connect, lookup].forEach((spy) => void spy.mockRestore()));
    expect((await runScenario(CountToThree, { model: createModel("openai/gpt-4o", { env }) })).status).toBe("pass");
    expect(connect.mock.calls[0][0]).toMatchObject({ host: "api.openai.com" });
    expect(received.match(/POST \S+/g)).toEqual(Array(2).fill("POST /v1/responses"));
    expect(received.match(/"store":false/g)).toHaveLength(2);
  });
});

describe("requests", () => {
  test("to Anthropic mark the system prompt and the last message for caching", async () => {
    const { requests } = await play([{ calls: [bump(3)] }, "Done."]);
    const { body, raw, path, headers } = requests[1];
    expect([path, headers["x-api-key"], body.model]).toEqual(["/v1/messages", KEY, "claude-sonnet-4-6"]);
    expect([body.system[0], body.messages.at(-1).content.at(-1)]).toMatchObject(
      Array(2).fill({ cache_control: { type: "ephemeral" } }),
    );
    expect(raw.match(/cache_control/g)).toHaveLength(2);
  });

  test("to Claude through OpenRouter are marked too", async () => {
    expect((await play(["Done."], "openrouter/anthropic/claude-sonnet-4.6")).requests[0].raw).toContain(
      "cache_control",
    );
    expect((await play(["Done."], "openai/gpt-4o")).requests[0].raw).not.toContain("cache_control");
  });

  test("go through Chat Completions if the server behind ollama/ is another", async () => {
    const { status, warnings, requests } = await play([{ calls: [bump(3)] }, "Done."], "ollama/qwen3");
    expect([status, warnings, requests[1].path]).toEqual(["pass", [], "/v1/chat/completions"]);
  });

  test("are priced with cached tokens apart, and an unknown model has no price", async () => {
    // At USD 3, 0.30 and 15 a million tokens.
    const { usage } = await play([{ text: "Done.", usage: { input: 1000, cacheRead: 10_000, output: 200 } }]);
    expect(usage).toMatchObject({
      inputTokens: 11_000,
      cacheReadTokens: 10_000,
      outputTokens: 200,
      costUsd: expect.closeTo(0.009, 9),
    });
    expect((await play(["Done."], "openai/my-own-model")).usage).toMatchObject({ inputTokens: 1000, costUsd: null });
  });

  test.each(["", "/", "/v1", "/v1/", "/v1/messages"])(
    "find the API behind an endpoint that ends in %j",
    async (suffix) => {
      const server = await startModelServer(["Done."]);
      onTestFinished(server.close);
      await runScenario(CountToThree, { model: createModel(SONNET, { endpoint: server.url + suffix, env }) });
      expect(server.requests.map(({ path }) => path)).toEqual(["/v1/messages"]);
    },
  );
});

describe("set-up", () => {
  test.each([
    [SONNET, {}, "ANTHROPIC_API_KEY is not set"],
    ["claude-sonnet-4-6", {}, "ANTHROPIC_API_KEY is not set"],
    ["gpt-4o", { provider: "openai" }, "OPENAI_API_KEY is not set"],
    ["gemini/gemini-2.5-pro", { provider: "local" }, "GEMINI_API_KEY is not set"],
    ["mystery", {}, "write provider/model"],
    ["hosted_vllm/x", {}, "needs --endpoint"],
    ["openai/x", { endpoint: "localhost:8000" }, "must start with http"],
    ["openai/x", { endpoint: "http://me:secret@127.0.0.1" }, "no login"],
  ])("%s with %j is refused", (name, options, message) => {
    expect(() => createModel(name, { env: {}, ...options })).toThrow(message);
  });
});

describe.each([SONNET, "openai/gpt-4o"])("%s", (name) => {
  const now = { "retry-after": "0" };

  test.each([
    [{ status: 401, error: { message: `bad key ${KEY}` } }, /HTTP 401: bad key \[redacted\] \(check \w+_API_KEY\)/],
    [{ status: 400, error: { message: "prompt is too long: 250000 tokens" } }, /context window.*250000 tokens/],
    [{ status: 500, error: { message: "the request exceeds the available context size" } }, /context window/],
    [{ status: 429, error: { type: "insufficient_quota", message: "You exceeded your quota" } }, /exceeded your quota/],
    [{ status: 500, error: { message: "tools param requires --jinja flag" } }, /--jinja flag \(-a react/],
    [{ status: 307, headers: { location: "/v1/messages" } }, /HTTP 307/],
  ])("%j is an error with its cause, and is not tried again", async (reply, cause) => {
    const { status, rationale, requests } = await play([reply], name);
    expect([status, requests.length]).toEqual(["error", 1]);
    expect(rationale).toMatch(cause);
  });

  test("429 and 5xx are tried again after the time that the server asks for, and say so", async () => {
    const busy = [
      { status: 429, headers: { "retry-after": "0.1" } },
      { status: 529, headers: { "retry-after": new Date(0).toUTCString() } },
    ];
    const { status, warnings, usage, events } = await play([...busy, { calls: [bump(3)] }, "Done."], name);
    expect([status, usage.requests, events[1].time]).toEqual(["pass", 2, 1]);
    expect(warnings).toEqual([
      expect.stringMatching(/HTTP 429.*retry 1 of 6 in 0.1 s/),
      expect.stringMatching(/HTTP 529.*retry 2 of 6 in 0 s/),
    ]);
  });

  test("a server that stays down is an error", async () => {
    const { status, rationale, requests, usage } = await play([{ status: 503, headers: now }], name);
    expect([status, requests.length, usage.inputTokens]).toEqual(["error", 7, 0]);
    expect(rationale).toContain("after 6 retries");
  });

  test.each(["end", "socket", "overloaded"])(
    "half a reply (%s) is asked for again, never taken for the answer",
    async (drop) => {
      const { finalMessage, usage, requests } = await play([{ text: "Half", drop }, "Whole."], name);
      expect([finalMessage, usage.requests]).toEqual(["Whole.", 1]);
      // The input of the first counts too, at about four characters a token.
      expect((4 * (usage.inputTokens - 1000)) / requests[0].raw.length).toBeCloseTo(1, 0);
      expect(usage.estimatedTokens).toBe(usage.inputTokens - 1000);
    },
  );

  test("a reply that is cut off inside a call is finished", async () => {
    const { status, requests } = await play(
      [{ calls: [{ name: "Counter__bump", args: '{"by"' }], stop: "length" }, ": 3}", "Done."],
      name,
    );
    expect(status).toBe("pass");
    expect(requests[2].raw).toMatch(/by\\?": ?3/);
  });

  test("an interrupt ends a request that hangs", async () => {
    const controller = new AbortController();
    const hang = () => new Promise(() => controller.abort());
    expect(await play(hang, name, { signal: controller.signal })).toMatchObject({
      status: "incomplete",
      warnings: [],
      usage: { costUsd: expect.toSatisfy((cost) => cost > 0) },
    });
  });
});

test("a server that is not there is named", async () => {
  const server = await startModelServer([]);
  server.close();
  const { status, rationale, usage } = await runScenario(CountToThree, {
    model: createModel("ollama/qwen3", { endpoint: server.url, env }),
  });
  expect([status, usage.inputTokens]).toEqual(["error", 0]);
  expect(rationale).toMatch(/127\.0\.0\.1:\d+ failed: .*ECONNREFUSED.*start the server/);
});
