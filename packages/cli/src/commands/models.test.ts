import { join } from "node:path";
import { createModel, RunEmitter, run } from "are-sim";
import { scriptedModel } from "are-sim/testing";
import { describe, expect, test } from "vitest";
import { COUNTER_FILE, counts, EXAMPLE_FLEET, ROOT, serve, workspace } from "../../../../test-support/cli.ts";
import { CountToThree } from "../../../../test-support/worlds.ts";

const RUN = ["--scenario-file", COUNTER_FILE, "--output-dir", "out"];
const SECRET = "gw-0123456789abcdef";
const configWith = (models, top = "") => ({ "are.config.ts": `${top}\nexport default { models: ${models} };` });

describe("models in the config", () => {
  test("have their own address, headers, options and price, and the headers are not stored", async () => {
    const server = await serve((request) => (request.number === 1 ? counts(request) : `I saw ${SECRET}.`));
    const mine = {
      model: "openai/new",
      endpoint: server.url,
      price: { input: 1, output: 10 },
      providerOptions: { openai: { top_k: 4 } },
    };
    const space = workspace(
      configWith(`{ mine: { ...${JSON.stringify(mine)}, headers: { "x-gateway-auth": "Bearer ${SECRET}" } } }`),
    );
    expect(await space.areRun([...RUN, "-m", "mine"])).toMatchObject({ code: 0 });
    expect(server.requests[1]).toMatchObject({
      headers: { "x-gateway-auth": `Bearer ${SECRET}` },
      body: { model: "new", top_k: 4 },
    });
    expect(space.episodes()).toMatchObject([{ model: "mine", usage: { costUsd: 0.004 } }]);
    expect(space.filesIn("out").filter((file) => space.read(file).includes(SECRET))).toEqual([]);
    expect(await space.are(["replay", "out"])).toMatchObject({ code: 0 });
    expect(server.requests).toHaveLength(2);
  });

  test("may be any model of the AI SDK, and must be the same on a resume", async () => {
    const server = await serve((request) => (request.number === 1 ? { status: 400 } : counts(request)));
    const top = `import { createOpenAICompatible } from ${JSON.stringify(join(ROOT, "node_modules/@ai-sdk/openai-compatible/dist/index.mjs"))};`;
    const config = (id) =>
      configWith(`{ house: createOpenAICompatible({ name: "acme", baseURL: "${server.url}" })("${id}") }`, top);
    const space = workspace(config("big"));
    expect((await space.areRun([...RUN, "-m", "house"])).code).toBe(3);
    space.write("are.config.ts", config("small")["are.config.ts"]);
    expect(await space.areRun(["--resume", "out"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("has changed"),
    });
    space.write("are.config.ts", config("big")["are.config.ts"]);
    expect((await space.areRun(["--resume", "out"])).code).toBe(0);
    expect(server.requests.map(({ body }) => body.model)).toEqual(["big", "big", "big"]);
  });

  test.each([
    ['{ mine: { model: "ollama/m", price: { input: 1 } } }', 'the model "mine" is wrong: price.output'],
    ['{ mine: { model: "ollama/m", providerOptions: { groq: {} } } }', "put them under ollama"],
    ['{ mine: { specificationVersion: "v2", modelId: "m", doStream() {} } }', "another version of the AI SDK"],
    ['{ "ollama/m": { model: "ollama/m" } }', "would take it for a provider's"],
    ["{}", 'cannot tell where to send the model "mine"'],
  ])("%s is refused", async (models, message) => {
    const result = await workspace(configWith(models)).areRun([...RUN, "-m", "mine"]);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });

  test("can be named by a suite file, and a judge with no price leaves the agent's cost known", async () => {
    const scores = '{"scores":[{"criterion":"Is polite","reason":"It is.","score":5}]}';
    const { url } = await serve(({ body }) => (body.model === "j" ? scores : "Hello."));
    const models = {
      house: { model: "openai/h", endpoint: url, price: { input: 1, output: 10 } },
      jury: { model: "openai/j", endpoint: url },
    };
    const space = workspace({
      ...configWith(JSON.stringify(models)),
      "agent/CLAUDE.md": "Greet.",
      "suite.yaml":
        "{ agent: a, path: agent, model: house, judge_model: jury, tasks: [{ id: t, prompt: Hi., rubric: [Is polite] }] }",
    });
    const result = await space.are(["suite", "run", "suite.yaml", "-a", "default", "--csv", "out.csv"]);
    expect(result).toMatchObject({ code: 0 });
    expect(space.read("out.csv")).toContain(",0.002,");
  });

  test("serve a wildcard, which takes in no scenario that would examine the config's own folder", async () => {
    const { url } = await serve(["No."]);
    const space = workspace(configWith(JSON.stringify({ mine: { model: "openai/m", endpoint: url } })));
    await space.areRun(["-s", "*", "-m", "mine", "--output-dir", "out"], { CLAUDE_AGENTS_DIR: EXAMPLE_FLEET });
    expect(
      space
        .episodes()
        .map(({ scenario }) => scenario)
        .filter((id) => id.includes("claude")),
    ).toEqual(["scenario_claude_agent_manifests"]);
  });

  test("are not loaded for a name that says where it is", async () => {
    const { url } = await serve(counts);
    const space = workspace({ "are.config.ts": 'throw new Error("loaded");' });
    expect((await space.areRun([...RUN, "-m", "qwen3", "--endpoint", url])).code).toBe(0);
  });
});

test.each([
  ["anthropic/new", [], true],
  ["openai/new", ["--max-cost", "5"], true],
  ["openai/new", [], false],
  ["hosted_vllm/new", ["--max-cost", "5"], false],
])("whether the cost of %s is guessed with %j: %s", async (model, flags, isGuessed) => {
  const { url } = await serve((request) =>
    request.number > 1 ? "Done." : { ...counts(request), usage: { input: 4e6 } },
  );
  const space = workspace();
  const args = [...RUN, "-m", model, "--endpoint", url, "--log-level", "WARNING", ...flags];
  const { stderr } = await space.areRun(args, { ANTHROPIC_API_KEY: "key" });
  expect(stderr.includes("counts USD 15 for a million input tokens")).toBe(isGuessed);
  expect(space.episodes()).toMatchObject([{ status: isGuessed ? "incomplete" : "pass", usage: { costUsd: null } }]);
});

test("a model that is given to run() takes the run's settings and its cap", async () => {
  const { url, requests } = await serve([{ calls: [{ name: "Counter__get_count" }], usage: { input: 1e6 } }]);
  const emitter = new RunEmitter().on("warning", () => {});
  const options = {
    scenarios: [CountToThree],
    outputDir: workspace().at("out"),
    temperature: 0.3,
    maxCostUsd: 3,
    emitter,
  };
  await run({ ...options, model: createModel("openai/new", { endpoint: url, env: {} }) });
  expect(requests.map(({ body }) => body.temperature)).toEqual([0.3]);
  const warnings = [];
  emitter.on("warning", (text) => warnings.push(text));
  await run({ ...options, outputDir: workspace().at("out"), model: scriptedModel(["Done."]) });
  expect(warnings).toEqual([expect.stringContaining("is not given temperature")]);
});

describe("are doctor", () => {
  const able = ({ body }) => {
    const last = body.messages.at(-1);
    if (!body.tools) return '{"sum": 42}';
    return last.role === "tool"
      ? `It is ${last.content}.`
      : { calls: [{ name: "Lockers__get_code", args: { locker: 7 } }] };
  };
  const doctor = async (script) => {
    const server = await serve(script);
    const result = await workspace().are(["doctor", "-m", "openai/gpt-4o", "--endpoint", server.url], {
      OPENAI_API_KEY: SECRET,
    });
    return { ...result, requests: server.requests };
  };

  test("sends nothing without -m, and shows no key", async () => {
    const server = await serve([]);
    const env = { OPENAI_API_KEY: SECRET, OPENAI_BASE_URL: server.url, AZURE_API_KEY: SECRET };
    const { code, stdout } = await workspace().are(["doctor"], env);
    expect([code, server.requests]).toEqual([0, []]);
    expect(stdout).toMatch(/ok +openai: OPENAI_API_KEY is set.*\nwarn +azure: .*AZURE_API_BASE/);
    expect(stdout).not.toContain(SECRET);
  });

  test("passes an able model in three requests", async () => {
    const { code, stdout, requests } = await doctor(able);
    expect([code, requests.length]).toEqual([0, 3]);
    expect(stdout).toMatch(
      /^ok +a tool call\nok +a second turn\nok +a structured answer\nok +3 requests .* cost \$0\.01/,
    );
  });

  test.each([
    [1, "I cannot know.", /fail a tool call: it made none.*-a react/],
    [
      1,
      { status: 401, error: { message: `bad key ${SECRET}` } },
      /fail a tool call: .*bad key \[redacted\] \(check OPENAI_API_KEY/,
    ],
    [2, { status: 400, error: { message: "no signature" } }, /ok +a tool call\nfail a second turn: .*no signature/],
    [2, "I forget.", /fail a second turn: the tool gave \d+/],
    [3, "Forty-two.", /fail a structured answer: .*Forty-two/],
  ])("names the cause if request %i gets %j", async (number, reply, cause) => {
    const { code, stdout } = await doctor((request) => (request.number === number ? reply : able(request)));
    expect([code, stdout]).toEqual([1, expect.stringMatching(cause)]);
  });
});
