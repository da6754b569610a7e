import { claudeCode } from "are-sim/files";
import { lineOfKey, type Manifest } from "../fleet/manifest.ts";
import { clip } from "../text.ts";
import { type Finding, finding, MAX_SUBJECTS } from "./finding.ts";

const RETIRED_TOOLS = new Set([
  "LS",
  "MultiEdit",
  "NotebookRead",
  "TodoRead",
  "SlashCommand",
  "TeamCreate",
  "TeamDelete",
]);
const MODEL_ALIAS = /^(?:inherit|(?:sonnet|opus|haiku|fable|opusplan|best)(?:\[1m\])?)$/i;
/** By shape, with the prefixes and suffixes of the cloud providers, since new ids come out all the time. */
const MODEL_ID = /^arn:aws|(?:^|[./])claude-(?:\d[\d-]{0,4}-(?:sonnet|opus|haiku)|[a-z]+-\d)(?!\.\d)/;

export function* checkToolNames(manifest: Manifest): Generator<Finding> {
  const lists = {
    tools: manifest.tools ?? [],
    disallowedTools: claudeCode.splitTools(manifest.frontmatter.fields.disallowedTools),
  };
  const reported = new Set<string>();
  for (const [key, entries] of Object.entries(lists)) {
    for (const name of entries.map(claudeCode.toolName)) {
      const subject = clip(name, 80);
      if (claudeCode.isKnownTool(name) || (name === "*" && key === "tools") || reported.has(subject)) continue;
      if (reported.add(subject).size > MAX_SUBJECTS) return;
      const line = lineOfKey(manifest, key);
      if (RETIRED_TOOLS.has(name)) {
        const message = `${name} is no longer a tool of Claude Code.`;
        yield finding("unknown-tool", manifest, { line, subject, message, severity: "low", fix: "Remove it." });
      } else {
        const message = `Claude Code has no tool ${subject}, so listing it ${key === "tools" ? "grants" : "denies"} nothing.`;
        yield finding("unknown-tool", manifest, { line, subject, message, fix: spellingFix(name) });
      }
    }
  }
}

export function* checkModel(manifest: Manifest): Generator<Finding> {
  const { model } = manifest;
  if (model === null || MODEL_ALIAS.test(model) || MODEL_ID.test(model)) return;
  const message = `${clip(model, 80)} is neither an alias nor the id of a Claude model.`;
  yield finding("unknown-model", manifest, { line: lineOfKey(manifest, "model"), message });
}

function spellingFix(name: string): string | undefined {
  const letters = name.toLowerCase().replace(/[^a-z]/g, "");
  const meant = [...claudeCode.BUILT_IN_TOOLS].find((tool) => tool.toLowerCase() === letters);
  return meant && `Write it as ${meant}.`;
}
