import { existsSync, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { GREETING, isJudge, scores, suiteFolder, suiteText } from "../../../../test-support/suites.ts";

const JUDGED = { ...GREETING, rubric: ["It is warm."] };
const rated = (score) => (request) => (isJudge(request) ? scores(request, score) : "Hello.");
const outage = () => ({ status: 400 });

describe("--update-baseline", () => {
  test("makes no empty baseline, which would pass every later gate", async () => {
    const suite = await suiteFolder(outage);
    expect((await suite.run("--gate", "--update-baseline")).stdout).toContain("No baseline was made");
    expect(await suite.run("--gate")).toMatchObject({ code: 2, stderr: expect.stringContaining("needs a baseline") });
  });

  test("with --no-judge, keeps the judge's name and spread with its mean", async () => {
    const suite = await suiteFolder(rated(4), { tasks: [JUDGED], repeat: 2 });
    await suite.run("--update-baseline");
    suite.write("suite.yaml", suiteText({ tasks: [JUDGED], repeat: 2, judge_model: "claude-opus-4-5" }));
    await suite.run("--update-baseline", "--no-judge");
    expect(suite.baseline().greet).toMatchObject({ run: "2", mean: 4, stdev: 0, judge_model: "claude-haiku-5-5" });
  });

  test("with --no-judge, never gives one model's mean to another", async () => {
    const suite = await suiteFolder(rated(4), { tasks: [JUDGED] });
    await suite.run("--update-baseline");
    await suite.run("--update-baseline", "--no-judge", "-m", "anthropic/claude-haiku-4-5");
    expect(suite.baseline().greet).toMatchObject({ run: "1", model: "claude-sonnet-4-5" });
  });

  test("writes through a link", async () => {
    const suite = await suiteFolder("Hello.", {}, { "shared.json": "{}" });
    mkdirSync(suite.at("baselines"));
    symlinkSync(suite.at("shared.json"), suite.at("baselines/greeter.json"));
    await suite.run("--update-baseline");
    expect(lstatSync(suite.at("baselines/greeter.json")).isSymbolicLink()).toBe(true);
    expect(JSON.parse(suite.read("shared.json"))).toHaveProperty("greet");
  });

  test("says how to store a run whose baseline cannot be written", async () => {
    const suite = await suiteFolder("Hello.", {}, { baselines: "a file" });
    expect(await suite.run("--update-baseline")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/error: cannot write the baseline .*rescore/),
    });
  });
});

describe("--gate", () => {
  test("could not decide on a pass rate that an outage brought down", async () => {
    const suite = await suiteFolder(outage, { repeat: 2 });
    suite.setBaseline({ greet: { passed: false, mean: null, pass_rate: 0.5, n: 2 } });
    expect([(await suite.run("--gate")).code, suite.results().regressions]).toEqual([2, []]);
  });

  test("exits 2 if the budget stopped a task that it has to compare, and the way to resume keeps the gate", async () => {
    const suite = await suiteFolder(() => ({ text: "Hello.", usage: { input: 100_000 } }), { repeat: 4 });
    suite.write("kept/greeter.json", JSON.stringify({ greet: { passed: false, mean: null } }));
    const limits = ["--max-cost", "0.4", "--max-concurrent-scenarios", "1"];
    expect(await suite.run("--gate", "--baselines-dir", "kept", ...limits)).toMatchObject({
      code: 2,
      stdout: expect.stringContaining("--resume runs/1 --gate --baselines-dir kept"),
      stderr: expect.stringContaining("cut short: greet"),
    });
  });

  test("names the tasks that the baseline does not guard", async () => {
    const suite = await suiteFolder("Hello.", { tasks: [GREETING, { ...GREETING, id: "renamed" }] });
    suite.setBaseline({ greet: { passed: true, mean: null } });
    expect((await suite.run("--gate")).stderr).toContain("cannot regress: renamed\n");
  });

  test("warns if the baseline is Claude Code's and the run is not", async () => {
    const suite = await suiteFolder("Hello.");
    suite.setBaseline({ greet: { passed: true, mean: null, claude_version: "2.1.0" } });
    expect((await suite.run("--gate")).stdout).toContain("WARN baseline mismatch greet: agent claude-code → default");
  });
});

describe("rescore", () => {
  const rescore = (suite, ...args) => suite.are(["suite", "rescore", "runs/1", ...args]);

  test.each([[{ prompt: "Greet us." }], [{ rubric: ["It is cold."] }], [{ model: "other" }], [{ files: { a: "A" } }]])(
    "stores no old result for a task that now has %j",
    async (change) => {
      const suite = await suiteFolder(rated(4), { tasks: [JUDGED] });
      await suite.run();
      suite.write("suite.yaml", suiteText({ tasks: [{ ...JUDGED, ...change }] }));
      expect((await rescore(suite, "--update-baseline")).stdout).toContain("it has changed since the run");
      expect(existsSync(suite.at("baselines"))).toBe(false);
    },
  );

  test("stores the judge that gave the scores", async () => {
    const suite = await suiteFolder(rated(4), { tasks: [JUDGED] });
    await suite.run();
    suite.write("suite.yaml", suiteText({ tasks: [JUDGED], judge_model: "other" }));
    await rescore(suite, "--update-baseline");
    expect(suite.baseline().greet).toMatchObject({ mean: 4, judge_model: "claude-haiku-5-5" });
  });

  test("loses no score while a rubric is taken out", async () => {
    const suite = await suiteFolder(rated(1), { tasks: [JUDGED] });
    await suite.run();
    const verdicts = [];
    for (const task of [GREETING, JUDGED]) {
      suite.write("suite.yaml", suiteText({ tasks: [task] }));
      await rescore(suite);
      verdicts.push(suite.results().results[0].passed);
    }
    expect(verdicts).toEqual([true, false]);
  });
});
