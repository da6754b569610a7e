import { expect, test } from "vitest";
import { scenarioSource, workspace } from "../../../../test-support/cli.ts";

const IMPORTS = `
import { createRequire } from "node:module";
import dependency from "dependency";
import common from "./common.cjs";
import data from "./data.json";
import { bare } from "./helpers";
import { wide } from "./wide.js";
const awaited: string = await Promise.resolve("awaited");
const required = createRequire(import.meta.url)("./required.json");`;

const VALIDATE = `async validate() {
  const { late } = await import("./late.ts");
  throw new Error([dependency, common, data, bare, wide, awaited, required, late].join(" "));
}`;

const PROJECT = {
  "s.ts": IMPORTS + scenarioSource("imports", VALIDATE),
  "node_modules/dependency/index.js": 'module.exports = "dependency";',
  "common.cjs": 'module.exports = "common";',
  "data.json": '"data"',
  "required.json": '"required"',
  "helpers/index.ts": 'enum Word { bare = "bare" }\nexport const { bare } = Word;',
  "wide.ts": Buffer.from('\uFEFFexport const wide: string = "wïde";', "utf16le"),
  "late.ts": 'export const late: string = "late";',
};

test.each([
  ["alone", ""],
  // tsx goes by the name, and Node 20 could not run a real one.
  ["after a preload in TypeScript", "--import data:text/javascript,//preload.ts --no-deprecation"],
])("a scenario imports in every usual way, and its error has its line: %s", async (_, NODE_OPTIONS) => {
  const folder = workspace(PROJECT);
  const { stderr } = await folder.areRun(["--scenario-file", "s.ts", "--output-dir", "out"], { NODE_OPTIONS });
  expect(stderr).not.toContain("Warning");
  const line = PROJECT["s.ts"].split("\n").findIndex((text) => text.includes("throw")) + 1;
  expect(folder.episodes()[0].rationale).toMatch(
    new RegExp(`dependency common data bare wïde awaited required late .*s\\.ts:${line}\\b`),
  );
});
