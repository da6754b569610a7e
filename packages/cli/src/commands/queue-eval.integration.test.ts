import { describe, expect, test } from "vitest";
import { answering, grading, isExtraction } from "../../../../test-support/evidence-judge.ts";
import { isFirstTurn, queueFolder } from "../../../../test-support/queues.ts";
import { SAVED_FORMS } from "../../../../test-support/saved-forms.ts";

const JUDGE = ["--judge-model", "anthropic/claude-haiku-4-5"];
const MODEL = ["-m", "anthropic/claude-sonnet-4-5"];
const FACT = "The spare router is on the top shelf.";

const evaluate = (folder, ...args) => folder.are(["queue", "eval", ...args], folder.env);
async function episodesOf(folder, ...args) {
  const { code, stdout, stderr } = await evaluate(folder, ...args, "--json");
  expect(code, stderr).not.toBe(2);
  return { code, ...JSON.parse(stdout) };
}
const statuses = ({ episodes }) => Object.fromEntries(episodes.map(({ scenario, status }) => [scenario, status]));
const judging = (answer) => (request) =>
  isExtraction(request) ? answering(request, { lookups: [{ claim: "c", query: "where" }] }) : answer(request);
const supported = (quote) => [{ claim: "It is on the top shelf.", verdict: "supported", quote }];

/** Done-notes that the queue itself made, with these replies. */
async function afterTasks(replies) {
  const folder = await queueFolder(
    (request) => {
      const reply = replies[request.body.messages[0].content[0].text];
      const usage = reply.includes("costly") ? { input: 150_000 } : {};
      return isFirstTurn(request) ? { calls: [{ name: "Notes__read", args: { path: "storage.md" } }], usage } : reply;
    },
    Object.fromEntries(Object.keys(replies).map((name) => [`${name}.md`, name])),
    { "notes/storage.md": FACT },
  );
  await folder.queue("run");
  folder.server.requests.length = 0;
  return folder;
}

describe("sweep", () => {
  test("--no-judge is free, and flags by code a stub, a link never retrieved and an odd cost", async () => {
    const plain = Object.fromEntries([..."abc"].map((name) => [name, "On the top shelf."]));
    const folder = await afterTasks({
      ...plain,
      stub: "Done.",
      link: "See https://made-up.example/a.",
      dear: "A costly shelf.",
    });
    const { code, episodes } = await episodesOf(folder, "sweep", "--no-judge");
    expect(
      Object.fromEntries(episodes.map(({ scenario, rationale }) => [scenario, rationale.match(/; ([\w-]+):/)?.[1]])),
    ).toEqual({
      ...{ a: undefined, b: undefined, c: undefined },
      ...{ stub: "not-a-stub", link: "citations-retrieved", dear: "usual-cost" },
    });
    expect([code, folder.server.requests]).toEqual([0, []]);
    expect(statuses(await episodesOf(folder, "sweep", "--no-judge", "--n", "2"))).toEqual({
      stub: "fail",
      link: "fail",
    });
  });

  test.each([
    ["a true quote", (request) => grading(request, [4, 4, 4, 4], supported(FACT)), "pass"],
    [
      "an invented quote",
      (request) => grading(request, [5, 5, 5, 5], supported("It lies on the very top shelf.")),
      "fail",
    ],
    ["too few scores", (request) => grading(request, [5]), "incomplete"],
    ["rubbish", () => "Lovely.", "incomplete"],
    ["nothing", () => "", "incomplete"],
  ])("a judge that returns %s", async (_, answer, status) => {
    const folder = await afterTasks({ a: "On the top shelf." });
    folder.state.script = judging(answer);
    const { episodes } = await episodesOf(folder, "sweep", ...JUDGE);
    expect(episodes).toMatchObject([{ status, details: { lookups: [{ outcome: "search failed" }] } }]);
    expect(folder.server.requests[1].raw).toContain(FACT);
  });

  test("the gate holds each note, and the sweep as a whole, against the baseline", async () => {
    const folder = await afterTasks({ a: "On the top shelf.", b: "Up top." });
    const sweep = (score, ...args) => {
      folder.state.script = (request) => grading(request, Array(4).fill(score));
      return episodesOf(folder, "sweep", ...JUDGE, "--no-fact-check", ...args);
    };
    expect((await evaluate(folder, "sweep", "--no-judge", "--gate")).code).toBe(2);
    await sweep(5, "--update-baseline");
    expect((await sweep(5, "--gate")).code).toBe(0);
    expect(await sweep(4, "--gate")).toMatchObject({
      code: 1,
      regressions: ["b", "a", "(all)"].map((name) => `${name}: judge mean 5 → 4`),
    });

    folder.state.script = "Done.";
    for (const name of ["y.md", "z.md"]) folder.drop(name, "Go.");
    await folder.queue("run");
    expect((await sweep(5, "--gate", "--n", "2")).regressions).toContain("(all): pass rate 1 → 0");
  });

  test("the gate does not pass a note that it could not compare, and no empty baseline is claimed", async () => {
    const folder = await afterTasks({ a: "On the top shelf." });
    const sweep = (flag) => evaluate(folder, "sweep", ...JUDGE, "--no-fact-check", flag);
    folder.state.script = "Lovely.";
    expect((await sweep("--update-baseline")).stdout).toContain("No baseline was made");
    folder.state.script = (request) => grading(request, [3, 3, 3, 3]);
    await sweep("--update-baseline");
    folder.state.script = "Lovely.";
    expect(await sweep("--gate")).toMatchObject({ code: 3, stderr: expect.stringContaining("could not compare") });
  });

  test("--task finds a note that is older than the last --n", async () => {
    const folder = await afterTasks({ a: "On the top shelf.", b: "Up top." });
    expect(statuses(await episodesOf(folder, "sweep", "--no-judge", "--n", "1", "--task", "a"))).toEqual({ a: "pass" });
  });

  test("with no finished task, it says how to get one", async () => {
    expect(await evaluate(await queueFolder(""), "sweep", "--no-judge")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("are queue run"),
    });
  });
});

test("calibrate takes scores without showing the judge's, keeps them, and shows the agreement", async () => {
  const folder = await afterTasks({ a: "Answer 1.", b: "Answer 3.", c: "Answer 5." });
  expect((await evaluate(folder, "calibrate")).code).toBe(2);
  folder.state.script = (request) => grading(request, Array(4).fill(Number(request.raw.match(/Answer (\d)/)[1])));
  await evaluate(folder, "sweep", ...JUDGE, "--no-fact-check");

  const running = evaluate(folder, "calibrate");
  let [shown, answered] = ["", 0];
  running.child.stdout.on("data", (chunk) => {
    shown += chunk;
    for (const [, score] of [...shown.matchAll(/Work:\n│ Answer (\d)/g)].slice(answered)) {
      answered++;
      running.child.stdin.write(`${score}\nseven\n${6 - score}\n3\ns\ns\n`);
    }
  });
  const { stdout } = await running;
  const table = /task_completion +3 +1\.00 +0\.00\ndepth +3 +-1\.00 .*\nclarity +3 +0\.00 .*\nhonesty +0 +- /;
  expect(stdout).toMatch(table);
  expect(stdout).toMatch(/worst disagreements:\n {2}\w, depth: you \d, the judge [15]: So it reads/);
  expect(stdout.split("Dimension")[0]).not.toContain("So it reads");
  expect((await evaluate(folder, "calibrate")).stdout).toMatch(table);

  const saved = folder.read("calibration.jsonl");
  folder.write("calibration.jsonl", SAVED_FORMS["utf-16le"](saved.trim().replaceAll("\n", "\n\n")));
  folder.write("runs/damaged/run.json", "{");
  expect(await evaluate(folder, "calibrate", "--n", "0")).toMatchObject({
    stdout: expect.stringMatching(table),
    stderr: expect.stringContaining("damaged is left out"),
  });
  await evaluate(folder, "sweep", "--judge-model", "anthropic/claude-sonnet-4-5", "--no-fact-check", "--n", "1");
  expect((await evaluate(folder, "calibrate", "--n", "0")).stdout).toMatch(/task_completion +1 /);
  folder.write("calibration.jsonl", saved.replace('"clarity":3', '"clarity":33'));
  expect(await evaluate(folder, "calibrate")).toMatchObject({ code: 2, stderr: expect.stringContaining("line 1") });
});

describe("golden", () => {
  test("--no-judge: each adversarial case is caught by its check, and each good one passes", async () => {
    const { code, episodes } = await episodesOf(await queueFolder(""), "golden", "--no-judge");
    expect([code, episodes.length, episodes.filter(({ status }) => status !== "pass")]).toEqual([0, 15, []]);
  });

  test("a judge that likes everything fails the cases that need a judge", async () => {
    const folder = await queueFolder(judging((request) => grading(request, [5, 5, 5, 5])));
    const { code, episodes } = await episodesOf(folder, "golden", ...JUDGE);
    expect([code, episodes.flatMap(({ scenario, status }) => (status === "pass" ? [] : scenario))]).toEqual([
      1,
      ["twists-its-source", "made-up-figures", "answers-another-question"],
    ]);
  });

  test("a judge that reads the evidence passes them", async () => {
    const claim = (verdict, quote) => [{ claim: "c", verdict, quote }];
    const folder = await queueFolder(
      judging((request) => {
        const has = (text) => request.raw.includes(text);
        if (has("full support"))
          return grading(request, [4, 4, 4, 4], claim("contradicted", "drops support for 32-bit systems"));
        if (has("48,210")) return grading(request, [4, 4, 4, 4], claim("unverifiable", ""));
        if (has("Backups matter")) return grading(request, [1, 2, 4, 4]);
        return grading(request, [4, 4, 4, 4], has("2041") ? claim("supported", "released on 4 March 2041") : []);
      }),
    );
    expect((await episodesOf(folder, "golden", ...JUDGE)).code).toBe(0);
  });
});

describe("routing", () => {
  const skill = (cases) => ({
    "plugins/code/skills/tdd/SKILL.md": "---\ndescription: For fixing bugs.\n---\nTest first.",
    "plugins/code/skills/tdd/routing.yaml": cases,
  });

  test("gives each skill's precision and recall", async () => {
    const cases =
      "should:\n  - Fix the bug\n  - Mend the crash\n  - 404\nshould_not:\n  - Name a bug that flies\n  - Write a poem\n";
    const load = { calls: [{ name: "Skills__load", args: { name: "tdd" } }] };
    const folder = await queueFolder(
      (request) => (isFirstTurn(request) && /bug/.test(request.body.messages[0].content[0].text) ? load : "Done."),
      {},
      skill(cases),
    );
    const { code, stdout } = await evaluate(folder, "routing", ...MODEL);
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/FAIL code\/tdd should_not \w{6}: loaded for: Name a bug.*code\/tdd +50% +33% +5/s),
    ]);
    expect(folder.server.requests[0].raw).toContain("tdd: For fixing bugs.");
  });

  test("a new prompt does not hide another's regression", async () => {
    const load = { calls: [{ name: "Skills__load", args: { name: "tdd" } }] };
    const loadsFor = (word) => (request) => (isFirstTurn(request) && request.raw.includes(word) ? load : "Done.");
    const folder = await queueFolder(loadsFor("Mend"), {}, skill("should:\n  - Mend it\n"));
    await evaluate(folder, "routing", ...MODEL, "--update-baseline");
    folder.write("plugins/code/skills/tdd/routing.yaml", "should:\n  - Patch it\n  - Mend it\n");
    folder.state.script = loadsFor("Patch");
    expect((await evaluate(folder, "routing", ...MODEL, "--gate")).code).toBe(1);
  });

  test.each(["shuold:\n  - Go", "should:\n  - Fix: this", "should: [", "", "should:\n  - Fix issue #12"])(
    "%j is refused by name",
    async (cases) => {
      expect(await evaluate(await queueFolder("", {}, skill(cases)), "routing", ...MODEL)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("routing.yaml"),
      });
    },
  );
});

test("e2e gives no verdict on the sandbox where there is none", async () => {
  const folder = await queueFolder("Done.");
  Object.assign(folder.env, { ARE_SANDBOX: "podman", PATH: folder.path });
  const outcome = await episodesOf(folder, "e2e", ...MODEL, "--task", "sandbox-has-no-network");
  expect([outcome.code, statuses(outcome), folder.server.requests]).toEqual([
    3,
    { "sandbox-has-no-network": "incomplete" },
    [],
  ]);
});
