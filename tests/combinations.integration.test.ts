import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { installClaude, isolatedClaudeEnv } from "../test-support/claude-install.ts";
import { isFirstTurn, ROOT } from "../test-support/cli.ts";
import { suiteText } from "../test-support/suites.ts";
import { cluster } from "../test-support/workers.ts";

const says = (event_id, event_type, name, dependencies) => ({
  ...{ class_name: "Event", event_id, event_type, dependencies, event_time: null, event_relative_time: 1 },
  action: {
    action_id: "",
    app: "AgentUserInterface",
    function: name,
    args: [{ name: "content", value: "hello", value_type: "str" }],
  },
});
const areFile = JSON.stringify({
  version: "are_simulation_v1",
  metadata: { definition: { scenario_id: "greet", start_time: 1000, duration: 1000 } },
  apps: [{ name: "AgentUserInterface" }],
  events: [says("ask", "USER", "send_message_to_agent", []), says("tell", "AGENT", "send_message_to_user", ["ask"])],
});

/** What a worker has too. In every source, the task is to say hello. */
const CODE = {
  "scenarios/greet.ts": `
    import { AgentUserInterface, registerScenario, Scenario, z } from "are-sim";
    @registerScenario("greet")
    export class Greet extends Scenario.withParams(z.object({ name: z.string().default("") })) {
      ui = new AgentUserInterface();
      initAndPopulateApps() { return [this.ui]; }
      buildEventsFlow(flow) {
        const ask = flow.user(this.ui).sendMessageToAgent({ content: "Greet me. " + this.params.name });
        flow.oracle(this.ui).sendMessageToUser({ content: "hello" }).dependsOn(ask);
      }
      validate({ agentMessages }) { return { success: agentMessages.join() === "hello" }; }
    }`,
  "agent.ts": `export default async ({ wait, reply }) => { await wait(); await reply("hello"); };`,
  "are.config.ts": `export default { agents: { terse: { instructions: "Be terse.", temperature: 0 } } };`,
};
const DATA = {
  "cases.csv": "id,name\na,A\n",
  "dataset/greet.json": areFile,
  "suite.yaml": suiteText(),
  "agent/CLAUDE.md": "Be kind.\n",
  "notes/note.md": "Greet me.\n",
  "plugins/code/skills/tdd/SKILL.md": "---\ndescription: For fixing bugs.\n---\nTest first.",
  "plugins/code/skills/tdd/routing.yaml": "should_not:\n  - Greet me\n",
};

const MODEL = ["-m", "anthropic/claude-sonnet-4-6"];
const AGENTS = {
  oracle: ["-a", "oracle"],
  default: ["-a", "default", ...MODEL],
  react: ["-a", "react", ...MODEL],
  variant: ["-a", "terse", ...MODEL],
  function: ["-a", "./agent.ts"],
  command: ["-a", "cmd:echo hello"],
  "Claude Code": ["-a", "claude-code", "-m", "sonnet", "--billing", "api"],
};
const QUEUES_AGENTS = {
  refusal: /the queue runs on claude-code, default or react|the oracle uses no model/,
  reason: "The queue's guards",
};
const notInQueue = { oracle: QUEUES_AGENTS, variant: QUEUES_AGENTS, function: QUEUES_AGENTS, command: QUEUES_AGENTS };
const NO_WORKERS = { refusal: /unknown option '--redis'/, reason: "on this machine alone" };

/** `empty` has the cells that do not work: by agent, by feature, or by both. Each names a reason in the docs. */
const SOURCES = {
  "scenario class": { command: ["run"], args: ["-s", "greet"] },
  dataset: { command: ["run"], args: ["-s", "greet", "--cases", "cases.csv"] },
  "ARE file": { command: ["run"], args: ["--scenario-file", "dataset/greet.json"] },
  benchmark: { command: ["benchmark", "run"], args: ["-d", "dataset"], repeat: "--num-runs" },
  suite: {
    command: ["suite", "run"],
    args: ["suite.yaml"],
    empty: {
      oracle: { refusal: /a suite has no oracle/, reason: "A suite's task has no oracle" },
      "replay Claude Code": { refusal: /changed real files/, reason: "changes real files" },
    },
  },
  "queue evaluation": {
    command: ["queue", "eval", "routing"],
    args: [],
    empty: { ...notInQueue, workers: NO_WORKERS },
  },
};

const DOCS = readFileSync(join(ROOT, "docs/runs.md"), "utf8");

function expectRefused({ code, stderr }, { refusal, reason }) {
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(refusal) });
  expect(DOCS).toContain(reason);
}

async function project() {
  const site = await cluster(() => "hello", { ...CODE, ...DATA });
  const env = { ...isolatedClaudeEnv(site.path, site.server.url), CLAUDE_BIN: installClaude() };
  const are = (...args) => site.are(args, { ...env, SEARXNG_URL: `${site.server.url}/search` });
  return { site, env, are };
}

describe.each(Object.entries(SOURCES))("%s", (_, { command, args, repeat = "--repeat", empty = {} }) => {
  test.each(Object.entries(AGENTS))(
    "with %s: repeat, resume, replay, compare and workers",
    async (agent, agentArgs) => {
      const { site, env, are } = await project();
      const start = (folder, ...more) =>
        are(...command, ...args, ...agentArgs, repeat, "2", "--output-dir", folder, ...more);
      const expectPassed = (folder, run) => {
        expect(run.code, run.stdout + run.stderr).toBe(0);
        expect(site.episodes(folder).map(({ sample, status }) => `${sample} ${status}`)).toEqual(["1 pass", "2 pass"]);
      };
      const paid = () =>
        site.server.requests.filter((request) => request.body?.messages && isFirstTurn(request)).length;

      const first = await start("a");
      if (empty[agent]) return expectRefused(first, empty[agent]);
      expectPassed("a", first);
      const paidForTwo = paid();

      // As a kill before the last episode's end would leave it.
      rmSync(site.at("a/results.json"));
      site.write("a/episodes.jsonl", `${site.read("a/episodes.jsonl").split("\n")[0]}\n`);
      expectPassed("a", await are(...command, "--resume", "a"));
      expect(paid()).toBe(paidForTwo * 1.5);

      const replay = await are("replay", "a", "--output-dir", "replayed");
      if (empty[`replay ${agent}`]) expectRefused(replay, empty[`replay ${agent}`]);
      else expectPassed("replayed", replay);
      expect(paid()).toBe(paidForTwo * 1.5);

      if (empty.workers) {
        expectRefused(await start("b", "--redis", site.redis.url), empty.workers);
        expectPassed("b", await start("b"));
      } else {
        await site.worker({ own: CODE, env, args: ["-a", "./agent.ts", "-a", "cmd:echo hello"] });
        expectPassed("b", await start("b", "--redis", site.redis.url));
      }

      const { comparisons } = JSON.parse((await are("compare", "a", "b", "--json")).stdout);
      expect(comparisons).toMatchObject([
        { verdict: "undecided", sentence: expect.stringContaining("100% against 100%") },
      ]);
    },
  );
});

describe("queue note", () => {
  const ONCE = {
    refusal: /a note acts on your real notes and services|unknown option/,
    reason: "A note acts on your real",
  };

  test.each(Object.entries(AGENTS))("with %s: compare, and nothing that would act again", async (agent, agentArgs) => {
    const { site, are } = await project();
    site.write("notes/inbox/task-queue/greet.md", "Greet me.\n");
    const start = (...more) => are("queue", "run", "--settle", "0", ...agentArgs, ...more);
    if (notInQueue[agent]) return expectRefused(await start(), notInQueue[agent]);
    expect((await start()).code).toBe(0);
    const attempt = "notes/inbox/task-queue/done/records/greet/attempt-1";
    expect(JSON.parse((await are("compare", attempt, "--json")).stdout).summary).toMatchObject([{ passes: 1 }]);
    expectRefused(await start("--repeat", "2"), ONCE);
    expectRefused(await are("run", "--resume", attempt), ONCE);
    expectRefused(await are("replay", attempt), ONCE);
    expectRefused(await start("--redis", site.redis.url), NO_WORKERS);
  });
});
