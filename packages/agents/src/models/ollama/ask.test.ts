import { createModel, runScenario } from "are-sim";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { listen } from "../../../../../test-support/listener.ts";
import { CountToThree } from "../../../../../test-support/worlds.ts";

// The replies have the form of Ollama 0.24's, less their times.
const line = (message, rest) =>
  `${JSON.stringify({ model: "m", message: { role: "assistant", content: "", ...message }, done: false, ...rest })}\n`;
const end = (done_reason = "stop", eval_count = 4, prompt_eval_count = 94) =>
  line({}, { done: true, done_reason, prompt_eval_count, eval_count });
const bump = (by, id, index = 0) => ({ id, function: { index, name: "Counter__bump", arguments: { by } } });
const SOLVED = [line({ tool_calls: [bump(3, "call_a")] }) + end(), line({ content: "It is 3." }) + end()];
const TOO_LONG = { status: 400, error: "the input length exceeds the context length" };
const chunk = (content, finish_reason) =>
  `data: ${JSON.stringify({ system_fingerprint: "fp_ollama", choices: [{ delta: { content }, finish_reason }] })}\n\n`;
const HELLO = { messages: [{ role: "user", text: "Hello." }] };

/** With the version `null`, only /v1 is in reach. */
async function ollama(replies, { version = "0.24.0", parameters, root = "", isEndless = false } = {}) {
  const chats = [];
  const server = await listen(({ method, url, body }, response) => {
    const call = `${method} ${url.pathname.slice(root.length)}`;
    if (call === "POST /v1/chat/completions") {
      response.write(chunk("From half a prompt.", null));
      return void (isEndless || response.end(`${chunk("", "stop")}data: [DONE]\n\n`));
    }
    if (version && call === "GET /api/version") return { version };
    if (version && call === "POST /api/show") return JSON.parse(body).model === "m" ? { parameters } : {};
    if (!version || call !== "POST /api/chat") return void response.writeHead(404).end("404 page not found");
    const reply = replies[Math.min(chats.push(JSON.parse(body)), replies.length) - 1];
    if (typeof reply === "string") return void response.end(reply);
    response.statusCode = reply.status;
    return { error: reply.error };
  });
  return { ...server, chats, paths: () => server.requests.map(({ url }) => url.pathname) };
}

async function play(server, name = "ollama/m", options = { endpoint: server.url }) {
  const warnings = [];
  const model = createModel(name, { env: {}, ...options });
  return { ...(await runScenario(CountToThree, { model, onWarning: (text) => warnings.push(text) })), warnings };
}

const modelAt = (server, name = "ollama/m") => createModel(name, { endpoint: server.url, env: {} });
const ask = (model, request = HELLO, warn = () => {}) =>
  model.generate(request, { actor: "main", signal: new AbortController().signal, warn });

describe.each(["ollama/m", "ollama_chat/m", "openai/m"])("%s", (name) => {
  test.each([
    ["prompt", TOO_LONG, "HTTP 400: the input length exceeds"],
    ["reply", line({ content: "tick " }) + end("length", 88, 4009), "at 4097 tokens"],
  ])("gives no verdict when the %s does not fit, and says how to make room", async (_, reply, cause) => {
    const server = await ollama([reply]);
    const { status, rationale } = await play(server, name);
    expect(status).toBe("error");
    expect(rationale).toMatch(new RegExp(`overflowed.*${cause}.*OLLAMA_CONTEXT_LENGTH`));
    expect(server.chats).toMatchObject([{ model: "m", truncate: false, shift: false }]);
  });
});

test("under another prefix, the first reply is dropped at its start, and the rest go straight to /api", async () => {
  const server = await ollama(SOLVED, { isEndless: true });
  expect(await play(server, "openai/m")).toMatchObject({ status: "pass", finalMessage: "It is 3.", warnings: [] });
  expect(server.paths()).toEqual(["/v1/chat/completions", "/api/version", "/api/chat", "/api/chat"]);
});

test.each(["", "/", "/v1", "/v1/", "/v1/chat/completions", "/api/chat"])("an address may end in %j", async (suffix) => {
  for (const root of ["", "/behind/proxy"]) {
    const server = await ollama(SOLVED, { root });
    const env = { OLLAMA_API_BASE: server.url + root + suffix, OLLAMA_API_KEY: "key" };
    expect((await play(server, "ollama/m", { env })).status).toBe("pass");
    expect(server.paths()).toEqual(["version", "chat", "chat"].map((name) => `${root}/api/${name}`));
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill("Bearer key"));
  }
});

test.each(["0.12.6", "0.12.10", "0.33.0-rc2", "1.0.0", "0.0.0"])("version %s is used", async (version) => {
  expect((await play(await ollama(SOLVED, { version }))).status).toBe("pass");
});

describe.each(["0.12.5", "0.9.6", null])("an Ollama that cannot be told to refuse (%s)", (version) => {
  test("gives no verdict under its own prefix", async () => {
    const { status, rationale } = await play(await ollama(SOLVED, { version }));
    expect([status, rationale]).toEqual(["error", expect.stringMatching(/older than 0\.12\.6.*-m openai\/m /)]);
  });

  test("is used under another, with one warning", async () => {
    const [model, warnings] = [modelAt(await ollama(SOLVED, { version }), "litellm_proxy/m"), []];
    for (const _ of [1, 2])
      expect((await ask(model, HELLO, (text) => warnings.push(text))).text).toBe("From half a prompt.");
    expect(warnings).toEqual([expect.stringContaining("OLLAMA_CONTEXT_LENGTH")]);
  });
});

test.each([
  ["num_predict                    6\nnum_thread                     1", 6, "length"],
  ["num_predict                    6", 5, "overflowed"],
  ["num_predict                    -1", 6, "overflowed"],
  ['stop                           "num_predict 6"', 6, "overflowed"],
])("with the parameters %j, a reply cut at %i tokens is: %s", async (parameters, tokens, outcome) => {
  const server = await ollama([line({ content: "tick " }) + end("length", tokens)], { parameters });
  expect(await ask(modelAt(server)).then(({ stop }) => stop, String)).toContain(outcome);
});

test("thinking, calls and their results go back, and tokens are counted", async () => {
  const calls = [bump(1, "call_a"), bump(2, "call_b", 1)];
  const first = line({ thinking: "Two bumps." }) + calls.map((call) => line({ tool_calls: [call] })).join("") + end();
  const server = await ollama([first, SOLVED[1]]);
  expect(await play(server)).toMatchObject({ status: "pass", usage: { inputTokens: 188, outputTokens: 8 } });
  expect(server.chats[1].tools.map((tool) => tool.function.name)).toContain("Counter__bump");
  expect(server.chats[1].messages.slice(2)).toEqual([
    { role: "assistant", content: "", thinking: "Two bumps.", tool_calls: calls },
    { role: "tool", tool_call_id: "call_a", tool_name: "Counter__bump", content: "1" },
    { role: "tool", tool_call_id: "call_b", tool_name: "Counter__bump", content: "3" },
  ]);
});

test("a schema goes as the format", async () => {
  const [server, outputSchema] = [await ollama([SOLVED[1]]), { type: "object", required: ["a"] }];
  await ask(modelAt(server), { ...HELLO, outputSchema });
  expect(server.chats[0].format).toEqual(outputSchema);
});

test("text and calls arrive whole and in order, with or without ids", async () => {
  const replies = [];
  const model = modelAt(await ollama(replies));
  const piece = fc.record({ content: fc.constantFrom("", "é😀\n", " "), bys: fc.array(fc.nat(2), { maxLength: 2 }) });
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 4 }), fc.boolean(), async (pieces, hasIds) => {
    let count = 0;
    const call = (by) => bump(by, hasIds ? `call_${count++}` : undefined);
    replies[0] = pieces.map(({ content, bys }) => line({ content, tool_calls: bys.map(call) })).join("") + end();
    const { text, toolCalls } = await ask(model);
    expect(text).toBe(pieces.map(({ content }) => content).join(""));
    expect(toolCalls.map(({ input }) => JSON.parse(input).by)).toEqual(pieces.flatMap(({ bys }) => bys));
    expect(new Set(toolCalls.map(({ id }) => id)).size).toBe(toolCalls.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test.each([
  ["", "ended early"],
  [end().slice(0, 30), "ended early"],
  ['{"error":"an error was encountered while running the model"}\n', "while running the model"],
])("half a reply and then %j is to be tried again", async (rest, cause) => {
  const model = modelAt(await ollama([line({ content: "Half" }) + rest]));
  const warning = new Promise((resolve) => {
    const controller = new AbortController();
    const warn = (text) => controller.abort(text);
    model
      .generate(HELLO, { actor: "main", signal: controller.signal, warn })
      .then(resolve, () => resolve(controller.signal.reason));
  });
  expect(await warning).toMatch(new RegExp(`${cause}; retry 1`));
});

test.each([
  [{ status: 404, error: "model 'm' not found" }, "HTTP 404: model 'm' not found"],
  ['{"choices":[]}\n', "not in Ollama's format"],
])("%j is an error with its cause", async (reply, cause) => {
  await expect(ask(modelAt(await ollama([reply])))).rejects.toThrow(cause);
});

test.each([
  [{}, undefined, undefined],
  [{ temperature: 0, reasoningEffort: "none" }, { temperature: 0 }, false],
  [{ maxOutputTokens: 50, reasoningEffort: "high" }, { num_predict: 50 }, "high"],
])("the settings %j reach Ollama", async (settings, options, think) => {
  for (const name of ["ollama/m", "openai/m"]) {
    const server = await ollama(SOLVED);
    expect((await play(server, name, { endpoint: server.url, ...settings })).status).toBe("pass");
    expect(server.chats.map((chat) => [chat.options, chat.think])).toEqual(Array(2).fill([options, think]));
  }
});

test("maxOutputTokens, and not the model's own limit, tells a cut reply from a full context", async () => {
  const server = await ollama([line({ content: "tick" }) + end("length", 50)], { parameters: "num_predict 50" });
  const limitedTo = (maxOutputTokens) => createModel("ollama/m", { endpoint: server.url, env: {}, maxOutputTokens });
  expect((await ask(limitedTo(50))).stop).toBe("length");
  await expect(ask(limitedTo(51))).rejects.toThrow("filled the context window");
});
