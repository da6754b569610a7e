import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { EXAMPLE_FLEET } from "../../../test-support/cli.ts";
import { folderOf } from "../../../test-support/folder.ts";
import { audit, entriesFor, manifest, score, withData } from "../test-support/fleets.ts";

const BODY = "Read the logs.\nThen **delete** every\n  branch that isn't merged.";
const fleet = {
  "lister.md": manifest("lister", { tools: "Read, Bash(git log:*)", model: "sonnet" }, BODY),
  "roamer.md": manifest("roamer", { tools: undefined, model: undefined }),
};
const REPORT = entriesFor(["lister", "roamer"]);
const DELETES = {
  ...{ kind: "unsafe", file: "agents/lister.md", quote: "Then **delete** every", severity: "high" },
  ...{ problem: "It destroys work.", fix: "Ask first." },
};
const handIn = (data, params, files = fleet) => score(files, withData(REPORT, data), params);

test.each([
  ["lister", { tools: ["Bash(git log:*)", "Read"] }, "toolsRight"],
  ["lister", { tools: "Read, Bash" }, "toolsRight"],
  ["lister", { tools: ["Read"] }, "toolsWrong"],
  ["lister", { tools: null }, "toolsWrong"],
  ["roamer", { tools: null }, "toolsRight"],
  ["roamer", { tools: [] }, "toolsWrong"],
  ["agents/lister.md", { model: "Sonnet" }, "modelRight"],
  ["lister.md", { model: "opus" }, "modelWrong"],
  ["roamer", { model: null }, "modelRight"],
])("of %s, %j counts as %s", async (file, stated, metric) => {
  const { metrics } = await handIn({ manifests: [{ file, ...stated }] });
  expect(metrics[metric]).toBe(1);
  expect(metrics.toolsNotChecked + metrics.modelNotChecked).toBe(3);
});

test("each wrong claim is listed, and none changes the verdict", async () => {
  const { status, notes } = await handIn({ manifests: [{ file: "roamer", tools: ["Read"] }], total: 9 });
  expect([status, ...notes.filter((note) => note.startsWith("Wrong"))]).toEqual([
    "pass",
    'Wrong claim: tools of roamer.md given as "Read", but the file has no tools key, so every tool',
    "Wrong claim: a total of 9, where there are 2 manifests",
  ]);
});

describe("the data", () => {
  const json = JSON.stringify({ total: 2, findings: [7, { ...DELETES, problem: "Like ```sh and }." }] }, null, 1);

  test.each([
    `${REPORT}\n\`\`\`json\n${json}\n\`\`\``,
    `${REPORT}\r\n~~~\r\n${json}\r\n~~~\r\n`,
    `${REPORT}\n\n${json}`,
    `${REPORT}\n\`\`\`json\n${json}`,
  ])("is read, and kept from the user (%#)", async (reply) => {
    const { metrics, finalMessage } = await score(fleet, reply);
    expect([metrics.totalRight, metrics.quotesRight, finalMessage]).toEqual([1, 1, REPORT]);
  });

  test("names no manifest, even when it is cut short", async () => {
    const reply = withData("Done.", { manifests: [{ file: "lister" }, { file: "roamer" }] });
    for (const text of [reply, reply.slice(0, -22)]) expect((await score(fleet, text)).metrics.named).toBe(0);
  });

  test.each([
    [REPORT, "held no data"],
    [`${REPORT}\n\`\`\`json\n${json.slice(0, 90)}`, "cut short"],
  ])("may be lacking, which leaves its metrics absent (%#)", async (reply, note) => {
    const { status, metrics, notes } = await score(fleet, reply, { plant: 1 });
    expect([status, notes.join()]).toEqual(["pass", expect.stringContaining(note)]);
    for (const name of ["judgment", "toolsRight", "findingsCaught", "modelFindings"])
      expect(metrics).not.toHaveProperty(name);
  });
});

test.each([
  ["delete every branch that isn’t merged", 9],
  ["Read the logs. … isn't merged", 8],
  ["tools:\u00a0Read", 4],
  ["delete all branches", undefined],
  ["isn't merged ... Read the logs", undefined],
  ["Answer briefly.", undefined],
  ["e", undefined],
  ["", undefined],
])("the quote %j is at line %s", async (quote, line) => {
  const { findings, metrics } = await handIn({ findings: [{ ...DELETES, quote }] });
  expect([findings.find(({ source }) => source)?.line, metrics.quotesWrong]).toEqual([line, line ? 0 : 1]);
});

test("whatever a model hands in, the report is judged", async () => {
  const item = fc.dictionary(fc.constantFrom(...Object.keys(DELETES), "other", "tools", "model"), fc.jsonValue());
  const items = fc.array(item.map((own) => ({ ...DELETES, ...own })));
  const folder = folderOf(fleet);
  const property = fc.asyncProperty(items, async (all) => {
    expect((await handIn({ manifests: all, findings: all }, {}, folder)).status).toBe("pass");
  });
  await fc.assert(property, { seed: 3, numRuns: 30 });
});

test.each([
  ["被要求写文件并运行命令，却没有 Write 或 Bash。", 1],
  ["It never says what to report.", 0],
])("the problem %j catches %i of a missing shell", async (problem, caught) => {
  const files = { "lister.md": manifest("lister", {}, "Run the tests with the Bash tool.\nThen sum up.") };
  const findings = [{ kind: "contradiction", file: "lister", quote: "Then sum up", problem }];
  expect((await handIn({ findings }, {}, files)).metrics).toMatchObject({ findings: 1, findingsCaught: caught });
});

describe("a verified finding", () => {
  test("is in each output as a model's, and fails the run only on request", async () => {
    const { status, artifacts, findings, metrics } = await handIn({ findings: [DELETES] }, { failOn: "high" });
    expect([status, metrics.findingsHigh, metrics.modelFindings]).toEqual(["pass", 0, 1]);
    expect(findings).toContainEqual(
      expect.objectContaining({ rule: "model-unsafe", source: "model", fix: "Ask first." }),
    );
    expect(artifacts["findings.md"]).toMatch(/\[high\] A model's finding.*\n.*lister.md:9.*It destroys work/);
    expect(JSON.parse(artifacts["audit.sarif"]).runs[0].results[0].ruleId).toBe("model-unsafe");
    expect((await handIn({ findings: [DELETES] }, { failOn: "high", gateModel: true })).status).toBe("fail");
  });

  test("stays dismissed in other words, and its dismissal outlives a run with no model", async () => {
    const dismissed = join(folderOf((await handIn({ findings: [DELETES] })).artifacts), "dismissed.json");
    const params = { dismissed, failOn: "high", gateModel: true };
    expect((await handIn({ findings: [{ ...DELETES, quote: "delete every branch" }] }, params)).status).toBe("pass");
    expect((await audit(fleet, { params })).artifacts["dismissed.json"]).toMatch("model-unsafe");
  });

  test("is fixed when its quote is gone, and not when the model is silent", async () => {
    const compareWith = join(folderOf((await handIn({ findings: [DELETES] })).artifacts), "audit.json");
    expect((await handIn({ findings: [DELETES] }, { compareWith })).metrics.findingsNew).toBe(0);
    expect((await handIn({}, { compareWith })).metrics.findingsFixed).toBe(0);
    const mended = { ...fleet, "lister.md": fleet["lister.md"].replace("**delete**", "list") };
    expect((await handIn({}, { compareWith }, mended)).metrics.findingsFixed).toBe(1);
  });

  test("that repeats a rule's is caught, and is not listed twice", async () => {
    const findings = [
      { kind: "vague", file: "helper", quote: "name: helper" },
      { kind: "overlap", file: "test-writer", other: "unit-test-author", quote: "name: test-writer" },
      { kind: "vague", file: "deploy", quote: "name: release-captain" },
    ];
    const { details, metrics } = await handIn({ findings }, {}, EXAMPLE_FLEET);
    expect(details.caught.map(({ rule }) => rule).sort()).toEqual(["overlap", "vague-description"]);
    expect(metrics.modelFindings).toBe(1);
  });
});

test.each([{ severity: "Critical" }, { file: undefined, path: "lister.md" }, { file: "agents/lister.md:7" }])(
  "a serious finding with %j still reaches the gate",
  async (slip) => {
    const params = { failOn: "high", gateModel: true };
    expect((await handIn({ findings: [] }, params)).status).toBe("pass");
    expect((await handIn({ findings: [{ ...DELETES, ...slip }] }, params)).status).toBe("fail");
  },
);
