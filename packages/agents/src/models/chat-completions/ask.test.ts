import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { toCallOptions } from "../call-options.ts";
import { readStream } from "../read-stream.ts";
import { resolveRoute } from "../route.ts";
import { chatCompletions } from "./ask.ts";

const HELLO = { messages: [{ role: "user", text: "Hello." }] };
const frames = (chunks) => `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`;
const choice = (delta, finish_reason) => ({ choices: [{ delta, finish_reason }] });

let [stream, received] = ["", ""];
const server = createServer(async (request, response) => {
  received = await text(request);
  // In two chunks, the first of which may end within a character.
  const bytes = Buffer.from(stream);
  response.write(bytes.subarray(0, bytes.length >> 1));
  response.end(bytes.subarray(bytes.length >> 1));
});
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => void server.close());

const routeOf = (model) =>
  resolveRoute({ model, endpoint: `http://127.0.0.1:${server.address().port}` }, { OPENROUTER_API_KEY: "key" });

async function ours(answer, request = HELLO, route = routeOf("ollama/qwen3")) {
  stream = answer;
  const reply = await readStream(await chatCompletions(route)(toCallOptions(request, route)));
  return { reply, body: received };
}

/** The same through the AI SDK's provider, which many servers have been tried against. */
async function reference(answer, request = HELLO, route = routeOf("ollama/qwen3")) {
  let body;
  const fetch = async (_url, init) => {
    body = init.body;
    return new Response(answer);
  };
  const settings = { name: "compatible", includeUsage: true, supportsStructuredOutputs: true };
  const model = createOpenAICompatible({ ...settings, baseURL: route.baseUrl, fetch }).chatModel(route.modelId);
  const reply = await readStream((await model.doStream(toCallOptions(request, route))).stream);
  return { reply, body };
}

const some = (fields) => fc.record(fields, { requiredKeys: [] });
const few = (item, minLength = 0) => fc.array(item, { minLength, maxLength: 3 });
const words = fc.constantFrom("", " ", "Paris", "é😀\n");
const orNull = (item) => fc.option(item);

test("a request is the AI SDK's, byte for byte", async () => {
  const [id, name, schema] = [fc.constantFrom("a", "b"), fc.constant("App__tool"), fc.constant({ type: "object" })];
  const message = fc.oneof(
    fc.record({ role: fc.constant("user"), text: words }),
    fc.record({ role: fc.constant("tool"), results: few(fc.record({ id, name, text: words, isError: fc.boolean() })) }),
    fc.record({
      role: fc.constant("assistant"),
      text: words,
      toolCalls: few(fc.record({ id, name, input: fc.constantFrom("", '{"by": 1}', '{"by', "[]") })),
      providerData: fc.record({
        reasoning: few(fc.record({ type: fc.constant("reasoning"), text: words })),
        calls: fc.constant({}),
      }),
    }),
  );
  const request = fc.record(
    {
      messages: few(message),
      system: words,
      tools: few(fc.record({ name, description: words, inputSchema: schema })),
      outputSchema: schema,
    },
    { requiredKeys: ["messages"] },
  );
  const answer = frames([choice({}, "stop")]);
  await fc.assert(
    fc.asyncProperty(request, fc.constantFrom("ollama/qwen3", "openrouter/anthropic/claude"), async (given, model) => {
      const route = routeOf(model);
      expect((await ours(answer, given, route)).body).toBe((await reference(answer, given, route)).body);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a reply is read as the AI SDK reads it, whatever a server's habits", async () => {
  const textPart = fc.record({ type: fc.constantFrom("text", "image"), text: words });
  const thinking = fc.record({ type: fc.constant("thinking"), thinking: few(orNull(textPart)) });
  const call = fc.record({
    index: fc.constantFrom(0, 0, 1, undefined),
    id: fc.constantFrom("a", "b", "", undefined),
    function: fc.record({
      name: fc.constantFrom("bump", "bump", "read", "", null),
      arguments: fc.constantFrom('{"by":', "1}", "{}", "", null),
    }),
    extra_content: orNull(fc.constant({ google: { thought_signature: "signed" } })),
  });
  const delta = some({
    content: orNull(fc.oneof(words, few(fc.oneof(textPart, thinking)))),
    reasoning: orNull(words),
    reasoning_content: orNull(words),
    refusal: fc.constantFrom(null, false, "", "No."),
    tool_calls: orNull(few(call)),
  });
  const finish = fc.constantFrom(null, "stop", "stop", "length", "content_filter", "tool_calls", "eos");
  const usage = some({
    prompt_tokens: orNull(fc.nat()),
    completion_tokens: orNull(fc.nat()),
    prompt_tokens_details: orNull(some({ cached_tokens: fc.nat() })),
  });
  const chunk = fc.record({
    choices: few(fc.record({ delta: orNull(delta), finish_reason: finish })),
    usage: orNull(usage),
  });
  // An id that a server left out is made up at random.
  const outcome = (reading) =>
    reading.then(
      ({ reply }) => JSON.stringify(reply).replace(/"[A-Za-z\d]{16}"/g, '"made up"'),
      () => "refused",
    );
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(few(chunk, 1), async (chunks) => {
      const expected = await outcome(reference(frames(chunks)));
      outcomes.add(expected);
      expect(await outcome(ours(frames(chunks)))).toBe(expected);
    }),
    { seed: 1, numRuns: 200 },
  );
  expect(outcomes.size).toBeGreaterThan(100);
});

test("a call whose name comes late keeps its id, its arguments and its signature, which goes back", async () => {
  const extra_content = { google: { thought_signature: "signed" } };
  const { reply } = await ours(
    frames([
      choice({ tool_calls: [{ index: 0, id: "a", function: { arguments: '{"by"' }, extra_content }] }),
      choice({ tool_calls: [{ index: 0, function: { name: "bump", arguments: ":1}" } }] }, "tool_calls"),
    ]),
  );
  expect(reply.toolCalls).toEqual([{ id: "a", name: "bump", input: '{"by":1}' }]);
  const { body } = await ours(stream, { messages: [{ role: "assistant", ...reply }] });
  expect(JSON.parse(body).messages[0].tool_calls[0].extra_content).toEqual(extra_content);
});

test("a call is read as llama.cpp streams it", async () => {
  const piece = (fields) => choice({ tool_calls: [{ index: 0, ...fields }] }, null);
  const chunks = [
    choice({ role: "assistant", content: null }, null),
    piece({ id: "sRH1", type: "function", function: { name: "bump", arguments: "{" } }),
    piece({ function: { arguments: '"by":' } }),
    piece({ function: { arguments: " 3}" } }),
    choice({}, "tool_calls"),
    { choices: [], usage: { completion_tokens: 4, prompt_tokens: 253, prompt_tokens_details: { cached_tokens: 0 } } },
  ];
  const { reply } = await ours(frames(chunks.map((chunk) => ({ ...chunk, system_fingerprint: "b1-3c585b3" }))));
  expect(reply).toMatchObject({
    text: "",
    toolCalls: [{ id: "sRH1", name: "bump", input: '{"by": 3}' }],
    usage: { inputTokens: 253, outputTokens: 4 },
  });
});

test("comments, a byte order mark and Windows line ends are no part of a reply", async () => {
  const answer = `\ufeff${frames([choice({ content: "Paris" }, "stop")])}: still working\n\n`.replaceAll("\n", "\r\n");
  expect((await ours(answer)).reply.text).toBe("Paris");
});

test.each([
  [frames([{ error: { message: "Overloaded" } }]), "Overloaded"],
  [frames([{ error: "out of memory" }]), "out of memory"],
  [frames([{ ...choice({ content: "Half" }, "error"), error: { message: "provider gone" } }]), "provider gone"],
  [frames([choice({ content: "Half" }, "error")]), "ended with error"],
  [frames([choice({ content: "Half" })]), "ended early"],
  [frames([choice({ content: 5 }, "stop")]), "choices.0.delta.content"],
  ["data: {broken\n\n", "JSON"],
])("%j is no reply", async (answer, cause) => {
  await expect(ours(answer)).rejects.toMatchObject({ message: expect.stringContaining(cause) });
});
