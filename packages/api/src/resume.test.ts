import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AgentUserInterface, run, Scenario } from "are-sim";
import { scriptedModel } from "are-sim/testing";
import { describe, expect, test } from "vitest";
import { folderOf } from "../../../test-support/folder.ts";

const newFolder = () => join(folderOf({}), "out");
const says = (content) => ({ calls: [{ name: "AgentUserInterface__send_message_to_user", args: { content } }] });

function scenarioJudgedBy(validate) {
  return class Sum extends Scenario {
    ui = new AgentUserInterface();
    initAndPopulateApps() {
      return [this.ui];
    }
    buildEventsFlow(flow) {
      flow.user(this.ui).sendMessageToAgent({ content: "2+2?" });
    }
    validate(env, context) {
      return validate(env, context, this);
    }
  };
}

describe("seeds", () => {
  const scenarios = [scenarioJudgedBy((_env, _context, { seed }) => ({ success: true, details: seed }))];
  const agents = { a: async () => {}, b: async () => {} };
  const seedsOf = async (options) =>
    (await run({ scenarios, agents, outputDir: newFolder(), ...options })).episodes.map(({ details }) => details);

  test("each sample has its own, the same for every subject, unless the world is to stay the same", async () => {
    expect(await seedsOf({ seed: 5, repeat: 3 })).toEqual([5, 5, 6, 6, 7, 7]);
    expect(await seedsOf({ seed: 5, repeat: 2, sameWorld: true })).toEqual([5, 5, 5, 5]);
  });

  test("a stored plan that says nothing of worlds keeps its one seed", async () => {
    const path = newFolder();
    await run({ scenarios, agents, seed: 5, repeat: 2, outputDir: path, signal: AbortSignal.abort() });
    const { variesWorld: _, ...plan } = JSON.parse(readFileSync(join(path, "run.json"), "utf8"));
    writeFileSync(join(path, "run.json"), JSON.stringify(plan));
    expect(await seedsOf({ resume: path })).toEqual([5, 5, 5, 5]);
  });
});

describe("a resume gives no second chance", () => {
  const scenarios = [scenarioJudgedBy(({ agentMessages }) => ({ success: JSON.parse(agentMessages[0]) === 4 }))];

  test.each([
    [
      "a model",
      (answers) => ({
        model: { name: "m", generate: (...args) => scriptedModel([says(answers.shift())]).generate(...args) },
      }),
    ],
    ["an agent that thinks elsewhere", (answers) => ({ agents: { own: ({ reply }) => reply(answers.shift()) } })],
  ])("to %s whose answer made validate() throw", async (_, subjectOf) => {
    const answers = ["four", "4"];
    const options = { scenarios, ...subjectOf(answers) };
    const { path } = await run({ ...options, outputDir: newFolder() });
    await run({ ...options, resume: path });
    const { episodes } = await run({ ...options, resume: path });
    expect([episodes, answers]).toMatchObject([[{ status: "error", retries: 2 }], ["4"]]);
  });

  test("when the judge failed, which alone is asked again", async () => {
    const judged = scenarioJudgedBy(async ({ agentMessages }, { judge }) => {
      const { text } = await judge.generate({ messages: [{ role: "user", content: "Well?" }] });
      return { success: text === "ready" ? agentMessages[0] === "4" : null };
    });
    const verdicts = ["mumble", "ready"];
    const answers = ["5", "4"];
    const judge = { name: "j", generate: (...args) => scriptedModel([{ text: verdicts.shift() }]).generate(...args) };
    const options = { scenarios: [judged], judge, agents: { own: ({ reply }) => reply(answers.shift()) } };
    const { path } = await run({ ...options, outputDir: newFolder() });
    expect((await run({ ...options, resume: path })).episodes).toMatchObject([{ status: "fail", retries: 1 }]);
  });

  test("to an agent that threw, as far as a test goes", async () => {
    const answers = [undefined, "4"];
    const options = { scenarios, agents: { own: ({ reply }) => reply(answers.shift().trim()) } };
    const { path } = await run({ ...options, outputDir: newFolder() });
    expect((await run({ ...options, resume: path })).episodes).toMatchObject([
      { status: "pass", retries: 1, hasFaltered: true },
    ]);
  });
});
