import { defaultAgent, reactAgent, runScenario } from "are-sim";
import { scriptedModel } from "are-sim/testing";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ask, CountToThree, memorySink, world } from "../../../../test-support/worlds.ts";

const BUMP = "Counter__bump";
const ARGS = '{"by": 3}';
const JSON_CALL = `{"name": "${BUMP}", "arguments": ${ARGS}}`;
const HERMES = `<tool_call>\n${JSON_CALL}\n</tool_call>`;
const native = { calls: [{ name: BUMP, args: { by: 3 } }] };
const read = { calls: [{ name: "Counter__get_count" }] };
const play = (script, options) => runScenario(CountToThree, { model: scriptedModel(script), ...options });

const LEFT_IN_TEXT = {
  "bare JSON": JSON_CALL,
  "a fence": `\`\`\`json\n${JSON_CALL}\n\`\`\``,
  "a fence after one line": `I will count.\n\n\`\`\`json\n${JSON_CALL}\n\`\`\``,
  "OpenAI's wire form": `{"tool_calls": [{"type": "function", "function": ${JSON_CALL}}]}`,
  Hermes: HERMES,
  "Hermes, after prose": `First the count.\nThen the answer.\n${HERMES}`,
  "Hermes, before a made-up result": `${HERMES}\nIt is 3 now.`,
  "Hermes, with broken JSON": `<tool_call>{"name": "${BUMP}", "arguments": {"by": }</tool_call>`,
  "Qwen3-Coder": `<function=${BUMP}>\n<parameter=by>\n3\n</parameter>\n</function>\n</tool_call>`,
  "Llama 3.1": `<|python_tag|>{"type": "function", "name": "${BUMP}", "parameters": ${ARGS}}`,
  "Llama 3.1's tag": `<function=${BUMP}>${ARGS}</function>`,
  "Llama 4": `[${BUMP}(by=3)]`,
  "Mistral Nemo": `[TOOL_CALLS][${JSON_CALL}]`,
  "Mistral Nemo, without its token": `[${JSON_CALL}]`,
  Mistral: `[TOOL_CALLS]${BUMP}[ARGS]${ARGS}`,
  "DeepSeek R1": `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>${BUMP}\n\`\`\`json\n${ARGS}\n\`\`\`<｜tool▁call▁end｜>`,
  "DeepSeek V3.1": `Counting.<｜tool▁call▁begin｜>${BUMP}<｜tool▁sep｜>${ARGS}<｜tool▁call▁end｜>`,
  "DeepSeek V3.2": `<｜DSML｜function_calls>\n<｜DSML｜invoke name="${BUMP}">\n</｜DSML｜invoke>\n</｜DSML｜function_calls>`,
  "gpt-oss": `<|channel|>commentary to=functions.${BUMP} <|constrain|>json<|message|>${ARGS}<|call|>`,
  "gpt-oss, without its tokens": `analysisCount.assistantcommentary to=functions.${BUMP} json${ARGS}`,
  GLM: `<tool_call>${BUMP}\n<arg_key>by</arg_key>\n<arg_value>3</arg_value>\n</tool_call>`,
  Kimi: `<|tool_call_begin|>functions.${BUMP}:0<|tool_call_argument_begin|>${ARGS}<|tool_call_end|>`,
  Gemini: `One.\nTwo.\n\`\`\`tool_code\nprint(default_api.${BUMP}(by=3))\n\`\`\``,
  "another ReAct": `Action: ${BUMP}\nAction Input: ${ARGS}`,
};

describe.each([
  ["default", defaultAgent, native],
  ["react", reactAgent, `Action: {"action": "${BUMP}", "action_input": ${ARGS}}`],
])("the %s agent", (_name, agent, good) => {
  async function expectMended(faulty, metric, told) {
    const model = scriptedModel([faulty, good, "Done."]);
    const { status, finalMessage, metrics, endTime, events } = await runScenario(CountToThree, { agent, model });
    expect([status, finalMessage, metrics, endTime, events.length]).toEqual(["pass", "Done.", { [metric]: 1 }, 3, 3]);
    expect(model.requests[1].messages.at(-1)).toEqual({ role: "user", text: expect.stringContaining(told) });
  }

  test.each(Object.entries(LEFT_IN_TEXT))("is told of a call left in the text as %s", (_form, text) =>
    expectMended(text, "agent.callsInText", `${BUMP} came as plain text`),
  );

  test("is told what the server could not read", () =>
    expectMended({ malformedCall: "unexpected end" }, "agent.malformedCalls", "unexpected end"));

  test.each(["", " \n", "<think>Three.</think>"])("is told of the empty reply %j", (text) =>
    expectMended(text, "agent.emptyReplies", "was empty"),
  );

  test.each([
    `I used ${BUMP}(by=3).`,
    `The call was \`${JSON_CALL}\``,
    `The log has <function=${BUMP}>${ARGS}</function> in it, which is wrong.`,
    `# Audit\n\nIt wrote:\n\n\`\`\`\n${HERMES}\n\`\`\``,
    `It wrote:\n${HERMES}\nThat never ran.`,
    `It wrote:\n> ${JSON_CALL}`,
    `{"name": "${BUMP}", "description": "Adds.", "parameters": {}}`,
    `{"findings": [${JSON_CALL}]}`,
    HERMES.replace(BUMP, "get_weather"),
  ])("delivers the answer %j", async (answer) => {
    const { finalMessage, metrics } = await play([answer], { agent });
    expect([finalMessage, metrics]).toEqual([answer, {}]);
  });

  test.each([
    ["repeats it", () => HERMES, 4],
    ["falls silent", ({ messages }) => (messages.length > 1 ? "" : HERMES), 4],
    ["repeats it between calls", ({ messages }) => (messages.length % 4 === 1 ? HERMES : good), 7],
  ])("delivers what looked like a call if the model %s", async (_how, script, requests) => {
    expect(await play(script, { agent })).toMatchObject({ finalMessage: HERMES, usage: { requests } });
  });

  test("delivers it if no step is left", async () => {
    expect((await play([HERMES], { agent, maxSteps: 1 })).finalMessage).toBe(HERMES);
  });

  test.each([
    ["", "agent.emptyReplies"],
    [{ malformedCall: "bad" }, "agent.malformedCalls"],
    [{ text: "Action: {oops", calls: [{ name: BUMP, args: "{oops" }] }, "agent.malformedCalls"],
  ])("is judged after four replies of %j", async (reply, metric) => {
    const { status, metrics, usage } = await play(() => reply, { agent });
    expect([status, metrics, usage.requests]).toEqual(["fail", { [metric]: 4 }, 4]);
  });

  test("may be silent at a notification, but not at the user's next message", async () => {
    const Later = world((flow, s) => {
      const asked = ask(flow, s);
      flow.env(s.counter).bump({ by: 1 }).dependsOn(asked, { delaySeconds: 10 });
      ask(flow, s, "And now?").dependsOn(asked, { delaySeconds: 20 });
    });
    const model = scriptedModel(["Done.", "", "", "One more."]);
    expect(await runScenario(Later, { agent, model })).toMatchObject({
      finalMessage: "One more.",
      metrics: { "agent.emptyReplies": 1 },
    });
  });
});

test("slips between calls that run never add up to giving up", async () => {
  const { status, metrics } = await play([...Array(6).fill(["", read]).flat(), native, "Done."]);
  expect([status, metrics]).toEqual(["pass", { "agent.emptyReplies": 6 }]);
});

test("a validator's metric of the same name stands", async () => {
  const metrics = { "agent.emptyReplies": 7, own: 1 };
  const Own = world(ask, { validate: () => ({ success: true, metrics }) });
  const result = await runScenario(Own, { model: scriptedModel(["", HERMES, "Done."]) });
  expect(result.metrics).toEqual({ ...metrics, "agent.callsInText": 1 });
});

describe("text in <think>", () => {
  test.each([
    "<think>secret</think>The answer.",
    "\n<think>\nsecret `</think>` too\n</think>\n\nThe answer.",
    "<think></think>\n<think>secret</think>\nThe answer.",
    "secret\n</think>\n\nThe answer.",
    "secret.</think>The answer.",
    "The answer.<think>secret</think>",
    "<think>secret</think>The<think>secret</think> answer.",
    "secret </think>\n\nThe answer.",
  ])("is kept in the trace and from the user: %j", async (text) => {
    const sink = memorySink();
    expect((await play([text], { sink })).finalMessage).toBe("The answer.");
    const { reply } = sink.records.find(({ kind }) => kind === "model");
    expect(reply).toMatchObject({ text: "The answer.", reasoning: expect.stringContaining("secret") });
  });

  test.each([
    "Qwen writes <think>its thoughts</think> first.",
    "Cut everything up to </think> and keep the rest.",
    "The tag is `</think>`",
    'Look for "</think>" there.',
    "</think> closes the block.",
    "<think> opens the block.",
    "It ends so:\n```\nthoughts\n</think>\n```\nThen it answers.",
    '{"found": "a.</think>B"}',
  ])("is not found in %j", async (text) => {
    expect((await play([text])).finalMessage).toBe(text);
  });

  test.each(["<think>\n", ""])("that opens with %j is left out, wherever the reply is cut", (opening) => {
    const tokens = [opening, "First ", "secret, ", "then\n", "more.", "\n", "</think>", "The ", "whole ", "answer."];
    return fc.assert(
      fc.asyncProperty(fc.subarray([2, 3, 4, 5, 6, 7, 8, 9]), async (cuts) => {
        const ends = [...cuts, tokens.length];
        const parts = ends.map((end, index) => ({
          text: tokens.slice(ends[index - 1] ?? 0, end).join(""),
          stop: end < tokens.length ? "length" : "end",
        }));
        expect((await play(parts)).finalMessage).toBe("The whole answer.");
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test("that was cut off is shown to the model, and never to the user", async () => {
    const model = scriptedModel([
      { text: "<think>secret", stop: "length" },
      { text: " and more", stop: "length" },
    ]);
    expect((await runScenario(CountToThree, { model, maxSteps: 2 })).finalMessage).toBeUndefined();
    expect(model.requests[1].messages[1].text).toBe("<think>secret");
  });

  test.each([
    ["<think>a</think>One, ", "b\n</think>two."],
    ["One, ", "<think>b</think>two."],
    ["<think>a</thi", "nk>One, two."],
  ])("in a continuation loses none of the answer: %j, %j", async (text, rest) => {
    expect((await play([{ text, stop: "length" }, rest])).finalMessage).toBe("One, two.");
  });

  test("holds no ReAct action that runs", async () => {
    const text = `<think>\nAction: {"action": "${BUMP}"}\n</think>\nFinal Answer: No.`;
    expect(await play([text], { agent: reactAgent })).toMatchObject({ rationale: "count is 0", finalMessage: "No." });
  });
});

test.each([
  [{ text: "Half" }, native],
  [{ calls: [{ name: BUMP, args: '{"by":' }] }, { text: "3}" }],
  [{ calls: [{ name: BUMP, args: '{"by":' }] }, native],
])("a reply stitched from %j and %j carries the first one's provider data, or none", async (cut, rest) => {
  for (const providerData of ["first", undefined]) {
    const model = scriptedModel([{ ...cut, stop: "length", providerData }, { ...rest, providerData: "next" }, "Done."]);
    expect((await runScenario(CountToThree, { model })).status).toBe("pass");
    expect(model.requests[2].messages[1].providerData).toBe(providerData);
  }
});
