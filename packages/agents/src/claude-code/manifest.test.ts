import { join } from "node:path";
import { readAgent } from "@are-sim/files/claude-code";
import { expect, test } from "vitest";
import { folderOf } from "../../../../test-support/folder.ts";
import { readManifest } from "./manifest.ts";

test.each([
  ["description: Counts\nmodel: 'haiku' # cheap\n---\nGo.", "haiku"],
  ['description: Use when: counting\nmodel: opus\n"model": haiku\n---\nGo.', "haiku"],
  ["description: Counts\nhooks:\n  model: opus\n---\nGo.", undefined],
  ["description: Old --- new\nmodel: haiku\n---\nGo.", undefined],
  ["description: Counts\nmodel: haiku\n-----\nGo.", "haiku"],
])("a run and the audit agree on the model and the prompt of %j", async (rest, model) => {
  const text = `---\nname: a\n${rest}`;
  const agent = readAgent(text);
  expect(agent.model ?? undefined).toBe(model);
  expect(await readManifest(join(folderOf({ "a.md": text }), "a.md"))()).toEqual({
    model,
    systemPrompt: text.slice(agent.frontmatter.end).trim(),
  });
});
