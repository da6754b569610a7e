import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, workspace } from "../../../../test-support/cli.ts";
import { GREETING, suiteText } from "../../../../test-support/suites.ts";
import { readSuite } from "../index.ts";
import { suiteJsonSchema } from "./schema.ts";

function read(text) {
  const folder = workspace({ "suite.yaml": text, "agent/CLAUDE.md": "" });
  const { suite, errors, warnings } = readSuite(folder.at("suite.yaml"));
  const short = (lines) => lines.map((line) => line.replace(`${folder.path}/`, ""));
  return { suite, errors: short(errors), warnings: short(warnings) };
}
const task = (keys) => ({ tasks: [{ ...GREETING, ...keys }] });
const hashOf = (keys) => read(suiteText(keys)).suite.tasks[0].hash;

test.each([
  ["agent", { agent: "" }],
  ["agent", { agent: "../up" }],
  ["model", { model: undefined }],
  ["path", { path: "nowhere" }],
  ["judge_model", { judge_model: 5 }],
  ["pass_mean", { pass_mean: null }],
  ["pass_mean", { pass_mean: 0.5 }],
  ["regression_drop", { regression_drop: -1 }],
  ["regression_pass_drop", { regression_pass_drop: 1.5 }],
  ["min_pass_rate", { min_pass_rate: "most" }],
  ["max_turns", { max_turns: true }],
  ["timeout_s", { timeout_s: 1.5 }],
  ["repeat", { repeat: 0 }],
  ["copy_block", { copy_block: ["COPY"] }],
  ["vars", { vars: { a: [1] } }],
  ["allowed_tools", { allowed_tools: "Read" }],
  ["disallowed_tools", { disallowed_tools: [1] }],
  ["exclude", { exclude: "*.tmp" }],
  ["allow_outside", { allow_outside: [3] }],
  ["setting_sources", { setting_sources: "project,global" }],
  ["confine_paths", { confine_paths: "maybe" }],
  ["check_env", { check_env: 1 }],
  ["tasks", { tasks: [] }],
  ["duplicate task id", { tasks: [GREETING, GREETING] }],
  ["prompt", task({ prompt: undefined })],
  ["max_turns", task({ max_turns: 0 })],
  ["rubric", task({ rubric: "Warm." })],
  ["unknown suite check", task({ skip_checks: ["nothing"] })],
  ["inside the workspace", task({ files: { "../a.txt": "" } })],
  ["kept out of workspaces", task({ files: { ".env": "" } })],
  ["pattern", task({ checks: [{ id: "a", type: "regex_absent" }] })],
  ["bad pattern", task({ checks: [{ id: "a", type: "regex_absent", pattern: "(" }] })],
  ["scope", task({ checks: [{ id: "a", type: "regex_absent", pattern: "a", scope: "some" }] })],
])("an error names %s: %j", (named, keys) => {
  const { suite, errors } = read(suiteText(keys));
  expect([suite, errors]).toEqual([undefined, [expect.stringMatching(/^suite\.yaml:\d+: /)]]);
  expect(errors[0]).toContain(named);
});

test("each error has its line, and a near miss is suggested", () => {
  const lines = [
    "agent: a",
    "path: agent",
    "model: m",
    "max_turn: 3",
    "tasks:",
    "  - id: t",
    "    prompt: p",
    "    checks:",
    "      - id: c",
    "        type: regex_absnt",
    "        pattern: x",
  ];
  expect(read(lines.join("\n")).errors).toEqual([
    expect.stringMatching(/^suite\.yaml:4: max_turn: .*max_turns/),
    expect.stringMatching(/^suite\.yaml:10: .*type: .*regex_absent/),
  ]);
});

test("a key of the author's own only warns", () => {
  expect(read(suiteText({ owner: "docs team" }))).toMatchObject({
    errors: [],
    warnings: [expect.stringContaining("owner")],
  });
});

test("YAML means what it does in Python, with anchors and merges", () => {
  const { suite } = read(
    `${suiteText()}confine_paths: no\nchecks:\n  - &base {id: a, type: regex_absent, pattern: 1e3}\n  - {<<: *base, id: b}\n`,
  );
  expect(suite.tasks[0].checks.map(({ id, pattern }) => [id, pattern])).toEqual([
    ["a", "1e3"],
    ["b", "1e3"],
    ["hello", "hello"],
    ["clean-env", undefined],
  ]);
});

test.each([
  ["a byte order mark", (text) => `\ufeff${text}`],
  ["Windows line ends", (text) => text.replaceAll("\n", "\r\n")],
])("%s changes no hash", (_, save) => {
  const text = suiteText(task({ prompt: "Two\nlines.\n" }));
  expect(read(save(text)).suite.tasks[0].hash).toBe(read(text).suite.tasks[0].hash);
});

test("task_hash covers what decides a verdict, and nothing else", () => {
  const rubric = task({ rubric: ["Warm."] });
  const changed = [
    {},
    { model: "other" },
    task({ prompt: "Hi." }),
    rubric,
    { ...rubric, pass_mean: 4 },
    { allow_outside: ["/data"] },
    { check_env: false },
    task({ files: { a: "" } }),
  ];
  expect(new Set(changed.map(hashOf)).size).toBe(changed.length);
  const same = [
    {},
    { max_turns: 3, timeout_s: 5, judge_model: "j", allowed_tools: [] },
    { pass_mean: 4 },
    { copy_block: ["A", "B"] },
  ];
  expect(new Set(same.map(hashOf)).size).toBe(1);
});

test("the example suite is valid", () => {
  expect(readSuite(join(ROOT, "examples/suite/suite.yaml"))).toMatchObject({ errors: [], warnings: [] });
});

test("the shipped JSON Schema is the one that validates", async () => {
  await expect(`${JSON.stringify(suiteJsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
    join(ROOT, "schemas/suite.schema.json"),
  );
});
