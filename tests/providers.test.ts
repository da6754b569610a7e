import { createModel, runScenario } from "are-sim";
import { judgeRubric } from "are-sim/grading";
import { describe, expect, test } from "vitest";
import { OPENROUTER_COST } from "../test-support/providers/chat-dialects.ts";
import { ROUTES } from "../test-support/providers/routes.ts";
import { startProvider } from "../test-support/providers/server.ts";
import { ask, world } from "../test-support/worlds.ts";

const CRITERION = "It gives the count.";
const bump = (by) => ({ call: "Counter__bump", args: { by } });
const says = (say) => ({ parts: [{ think: "That is all there is to say." }, { say }] });
const GRADE = {
  parts: [{ think: "It does." }, { answer: { scores: [{ criterion: CRITERION, reason: "It is there.", score: 4 }] } }],
};

/** The world bumps the count during the agent's first step, and the user speaks again after its first answer. */
const Counting = world(
  (flow, scenario) => {
    const first = ask(flow, scenario, "Add 2.");
    flow.env(scenario.counter).bump({ by: 10 }).dependsOn(first, { delaySeconds: 0.5 });
    ask(flow, scenario, "Now add 30.").dependsOn(first, { delaySeconds: 60 });
  },
  {
    async validate(_env, { judge }) {
      const { count } = this.counter;
      const { mean, error } = await judgeRubric(judge, { task: "Count.", output: `${count}`, rubric: [CRITERION] });
      return { success: error ? null : count === 42, rationale: error ?? `count ${count}, score ${mean}` };
    },
  },
);

const SECOND_TURN = [{ parts: [{ think: "Thirty more." }, bump(30)] }, says("It is 42."), GRADE];

const EPISODE = [
  {
    parts: [
      { think: "I should read it first." },
      { say: "Let me look." },
      { call: "Counter__get_count", args: {} },
      { think: "The bump need not wait for that." },
      bump(2),
    ],
  },
  { parts: [{ think: "Someone else is counting too." }, { call: "Counter__jam", args: {} }] },
  { parts: [{ think: "Time to report." }, { say: "Twelve, or « douze » 🙂, is wh" }], isCut: true },
  says("ere it stands."),
  ...SECOND_TURN,
];

const afterCut = (...parts) => [
  { parts, isCut: true },
  { parts: [{ think: "Again, and more briefly." }, bump(2)] },
  says("It is 12."),
  ...SECOND_TURN,
];

async function play(route, script, { ignoresStream, settings, env } = {}) {
  const provider = await startProvider(route, script, { ignoresStream });
  const model = createModel(route.model, {
    endpoint: provider.url,
    env: { ...route.env(provider.url), ...env },
    ...settings,
  });
  const result = await runScenario(Counting, { model, judge: model });
  return {
    ...provider,
    ...result,
    refusals: provider.refusals.filter((refusal) => !route.mayRefuse?.test(refusal)),
    told: result.events.flatMap(({ args, type }) => (type === "AGENT" && args.content) || []),
  };
}

function expectPass({ refusals, status, rationale, exchanges }, script) {
  expect({ refusals, status, rationale }).toEqual({ refusals: [], status: "pass", rationale: "count 42, score 4" });
  expect(exchanges).toHaveLength(script.length);
}

describe.each(Object.keys(ROUTES))("%s", (name) => {
  const route = ROUTES[name];

  describe.each([
    ["in a stream", false],
    ["from a server that does not stream", true],
  ])("%s", (_, ignoresStream) => {
    test("parallel calls, reasoning, a notification, a cut reply and a judge keep to the provider's rules", async () => {
      const played = await play(route, EPISODE, { ignoresStream });
      expectPass(played, EPISODE);
      const { exchanges, told, usage } = played;
      const whole = "Twelve, or « douze » 🙂, is where it stands.";
      expect(told).toEqual([whole, "It is 42."]);

      const sent = exchanges.map(({ request }) => request.raw);
      expect(sent[1]).toMatch(/Add 2\..*Let me look\..*\[Notification] count rose by 10/);
      expect(sent[2]).toContain("jammed");
      expect(sent[3]).toContain("🙂, is wh");
      expect(sent[4]).toMatch(new RegExp(`${whole}.*Now add 30`));

      const total = (key) => exchanges.reduce((sum, { tokens }) => sum + tokens[key], 0);
      expect(usage).toMatchObject({
        requests: EPISODE.length,
        inputTokens: total("input"),
        cacheReadTokens: total("cached"),
        outputTokens: total("output"),
      });
      if (route.model.startsWith("openrouter/")) expect(usage.costUsd).toBeCloseTo(OPENROUTER_COST * EPISODE.length, 9);
    });

    if (!route.hasWholeCalls)
      test("a call that the output limit cuts off is not run, and is made again", async () => {
        const script = afterCut({ think: "One bump will do." }, { ...bump(2), isPartial: true });
        expectPass(await play(route, script, { ignoresStream }), script);
      });
  });

  if (route.format.reasons !== false)
    test("a reply that is cut off while it reasons goes on", async () => {
      const script = afterCut({ think: "There are many ways to add two, and" });
      expectPass(await play(route, script), script);
    });

  test("the settings go in fields that the provider takes", async () => {
    const script = [{ parts: [bump(2)] }, says("It is 12."), ...SECOND_TURN];
    const effort = route.format.reasons === false ? {} : { reasoningEffort: "high" };
    const played = await play(route, script, { settings: { maxOutputTokens: 4321, ...effort } });
    expectPass(played, script);
    const { raw } = played.exchanges[0].request;
    if (effort.reasoningEffort) expect(raw).toMatch(/"(\w*effort|think\w*)":"high"/);
    expect(raw).toMatch(/"(max_?\w*tokens|num_predict)":4321\b/i);
  });

  if (name !== "ollama")
    test("a wrong key is refused, once", async () => {
      const wrongly = (request) => route.authorize({ ...request, headers: { ...request.headers, ...WRONG_KEYS } });
      const { status, rationale, refusals } = await play({ ...route, authorize: wrongly }, EPISODE);
      expect({ status, refusals }).toEqual({ status: "error", refusals: [expect.any(String)] });
      expect(rationale).toContain(refusals[0].replace("request 1: ", ""));
    });
});

const WRONG_KEYS = {
  authorization: "Bearer wrong",
  "api-key": "wrong",
  "x-api-key": "wrong",
  "x-goog-api-key": "wrong",
};

describe("a mock refuses a request that breaks its rules, and the episode's error says why", () => {
  const assistant = ({ messages }) => messages.find(({ role }) => role === "assistant");
  const item = ({ input }, key) => input.find((each) => each[key]);
  const thinkingFirst = (a, b) => (b.type === "thinking") - (a.type === "thinking");
  const dropFirst = (list, isMeant) => list.splice(list.findIndex(isMeant), 1);

  // Each change is made to the second request, which holds the first reply, its results and the notification.
  test.each([
    ["anthropic", "bound to a different conversation", (body) => assistant(body).content.sort(thinkingFirst)],
    ["anthropic", "bound to a different conversation", (body) => body.tools.pop()],
    ["anthropic", "Invalid `signature`", (body) => (assistant(body).content[0].thinking += ".")],
    ["anthropic", "without `tool_result` blocks", (body) => body.messages[2].content.shift()],
    ["vertex_ai, Claude", "seed: Extra inputs", (body) => (body.seed = 1)],
    ["gemini", "Corrupted thought signature", (body) => (body.contents[1].parts[1].thoughtSignature = "AAAA")],
    [
      "gemini",
      "signature did not come back",
      (body) => body.contents[1].parts.map((part) => delete part.thoughtSignature),
    ],
    ["gemini", "Cannot find field", (body) => (body.tools[0].functionDeclarations[0].parameters = { const: 1 })],
    ["vertex_ai, Gemini", "number of function response parts", (body) => body.contents[2].parts.shift()],
    ["openai, Responses", "`phase` did not come back", (body) => delete item(body, "phase").phase],
    ["openai, Responses", "not persisted", (body) => delete item(body, "encrypted_content").encrypted_content],
    ["azure, Responses", "No tool output found", (body) => dropFirst(body.input, (each) => each.output)],
    [
      "azure, Chat Completions",
      "did not have response messages",
      (body) => dropFirst(body.messages, (each) => each.tool_call_id),
    ],
    ["hosted_vllm", "`reasoning` did not come back", (body) => delete assistant(body).reasoning],
    ["openrouter, Gemini", "`reasoning_details` did not come back", (body) => delete assistant(body).reasoning_details],
    ["deepseek", "must be passed back", (body) => delete assistant(body).reasoning_content],
    ["groq", "reasoning_content' is unsupported", (body) => (assistant(body).reasoning_content = "Hm.")],
    ["mistral", "reasoning_content: Extra inputs", (body) => (assistant(body).reasoning_content = "Hm.")],
    ["mistral", "'user' after role 'tool'", (body) => body.messages.splice(5, 0, { role: "user", content: "Hello." })],
    ["mistral", "length of 9", (body) => (assistant(body).tool_calls[0].id = "call_1")],
    ["xai", "must be a response", (body) => assistant(body).tool_calls.pop()],
    ["bedrock, Claude with a token", "must alternate", (body) => body.messages.push(body.messages[0])],
    ["bedrock, Claude with a token", "different conversation", (body) => assistant(body).content.shift()],
    ["ollama", "would be dropped", (body) => delete body.truncate],
  ])("%s: %s", async (name, message, change) => {
    const { format } = ROUTES[name];
    const check = (request, exchanges) => {
      if (exchanges.length === 1) change(request.body);
      format.check(request, exchanges);
    };
    const { status, rationale, exchanges } = await play({ ...ROUTES[name], format: { ...format, check } }, EPISODE);
    expect([status, exchanges.length]).toEqual(["error", 1]);
    expect(rationale).toContain(message);
  });

  test("bedrock: a signature made with another secret", async () => {
    const env = { AWS_SECRET_ACCESS_KEY: "another" };
    const { status, rationale } = await play(ROUTES["bedrock, Llama with a signature"], EPISODE, { env });
    expect([status, rationale]).toEqual(["error", expect.stringContaining("does not match the signature")]);
  });
});
